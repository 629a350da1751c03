// Command golangci-lint-ctrlvet is golangci-lint with the ctrlvet plugin built in.
// It is what "golangci-lint custom" would build, without cloning golangci-lint.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/golangci/golangci-lint/v2/pkg/commands"
	"github.com/golangci/golangci-lint/v2/pkg/exitcodes"

	_ "github.com/ctrlvet/ctrlvet/plugin"
)

func main() {
	err := commands.Execute(commands.BuildInfo{
		// With any other version golangci-lint keys its cache on that text and not on
		// the binary, and would replay the findings of an older ctrlvet.
		Version:   "(devel)",
		Commit:    "golangci-lint " + golangciVersion() + " and ctrlvet",
		Date:      "(unknown)",
		GoVersion: runtime.Version(),
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "The command is terminated due to an error:", err)
		os.Exit(exitcodes.Failure)
	}
}

func golangciVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/golangci/golangci-lint/v2" {
				return module.Version
			}
		}
	}
	return "(unknown)"
}
