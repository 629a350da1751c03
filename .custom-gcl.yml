# For "golangci-lint custom", which clones golangci-lint. "make golangci" builds the same with no clone.
version: v2.15.0
name: golangci-lint-ctrlvet
destination: bin
plugins:
  - module: github.com/ctrlvet/ctrlvet
    import: github.com/ctrlvet/ctrlvet/plugin
    # The clone of ctrlvet.
    path: .
