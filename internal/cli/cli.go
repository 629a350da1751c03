// Package cli is the ctrlvet command.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// The exit statuses are those of multichecker.
const (
	exitClean     = 0
	exitUnchecked = 1
	exitUsage     = 2
	exitFindings  = 3
)

// A usageError is a mistake in the arguments, or in a file that they name.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

type program struct {
	analyzers []*analysis.Analyzer
	version   string
}

// Main runs the command and returns its exit status. An empty version means that of the module.
func Main(args []string, analyzers []*analysis.Analyzer, version string) int {
	tuneCollector()
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	status, err := program{analyzers, version}.run(args)
	if errors.Is(err, flag.ErrHelp) {
		status, err = exitClean, printText(help())
	}
	if err == nil {
		return status
	}
	notef("%v", err)
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitUnchecked
}

func (p program) run(args []string) (int, error) {
	if isVetProtocol(args) {
		return exitClean, p.serveVet(args)
	}
	if len(args) == 0 {
		return p.check(args)
	}
	switch command, rest := args[0], args[1:]; {
	case !slices.Contains(commands, command):
		return p.check(args)
	case slices.ContainsFunc(rest, isHelpFlag):
		return exitClean, flag.ErrHelp
	case command == "list":
		return exitClean, p.list(rest)
	case command == "explain", command == "help" && len(rest) > 0 && !slices.Contains(commands, rest[0]):
		return exitClean, p.explain(rest)
	case command == "why":
		return exitClean, p.why(rest)
	case command == "rbac":
		return p.rbac(rest)
	case command == "compare":
		return compareRuns(rest)
	case command == "cache":
		return exitClean, cleanCache(rest)
	case command == "version":
		return exitClean, p.printVersion()
	}
	return exitClean, flag.ErrHelp
}

var commands = []string{"list", "explain", "why", "rbac", "compare", "cache", "version", "help"}

func isHelpFlag(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

// offered returns every analyzer that a user can name.
func (p program) offered() []*analysis.Analyzer {
	return slices.Concat(p.analyzers, staticcheck.Analyzers())
}

// notef tells the user about the run. Standard output is for findings alone.
func notef(format string, args ...any) {
	prefix := "ctrlvet: "
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Fprintln(os.Stderr, prefix+output.Escape(strings.TrimSuffix(line, "\n")))
		prefix = "\t"
	}
}

func printText(text string) error {
	_, err := os.Stdout.WriteString(text)
	return err
}
