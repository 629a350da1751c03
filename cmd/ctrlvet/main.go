// Ctrlvet finds bugs in Kubernetes controllers.
//
// Usage:
//
//	ctrlvet [flags] [packages]
//	go vet -vettool=$(which ctrlvet) [flags] [packages]
//
// Run "ctrlvet help" for the flags and the other commands.
package main

import (
	"os"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/cli"
)

// version is set by the linker in a release.
var version string

func main() {
	os.Exit(cli.Main(os.Args[1:], analyzers.All(), version))
}
