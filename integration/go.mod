// A module of its own, since it tests the built programs and shares no code with them.
module github.com/ctrlvet/ctrlvet/integration

go 1.26.0

require (
	github.com/sourcegraph/jsonrpc2 v0.2.5
	go.yaml.in/yaml/v3 v3.0.6
)
