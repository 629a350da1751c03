package cli

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
)

// isVetProtocol reports whether go vet or go fix is the caller.
func isVetProtocol(args []string) bool {
	if len(args) == 0 {
		return false
	}
	return args[0] == "-flags" || args[0] == "-V=full" || filepath.Base(args[len(args)-1]) == "vet.cfg"
}

// serveVet returns only with an error. It reads no configuration file: go vet caches results by flags,
// and would not see the file change.
func (p program) serveVet(args []string) error {
	// The settings choose the analyzers, so they are needed before unitchecker parses the flags.
	var s settings.Settings
	flags := flag.NewFlagSet("ctrlvet", flag.ContinueOnError)
	s.AddFlags(flags)
	if err := flags.Parse(definedIn(flags, args)); err != nil {
		return usageError{err}
	}
	if err := rule.Validate(s, p.offered()); err != nil && !isDependency(args[len(args)-1]) {
		return usagef("-%w", err)
	}
	settings.Set(s)
	new(settings.Settings).AddFlags(flag.CommandLine)
	unitchecker.Main(slices.Concat(p.analyzers, rule.Staticcheck(s, staticcheck.Analyzers()))...)
	return nil
}

// definedIn returns the arguments that set one of the flags.
func definedIn(flags *flag.FlagSet, args []string) []string {
	var own []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		defined := flags.Lookup(name)
		if defined == nil || !strings.HasPrefix(args[i], "-") {
			continue
		}
		own = append(own, args[i])
		if _, isBool := defined.Value.(interface{ IsBoolFlag() bool }); !isBool && !hasValue && i+1 < len(args) {
			i++
			own = append(own, args[i])
		}
	}
	return own
}

// isDependency reports whether go vet wants only facts from this unit. A wrong flag is reported for
// the packages that the user named, and not for every one that they import.
func isDependency(configFile string) bool {
	var config unitchecker.Config
	data, err := os.ReadFile(configFile)
	return err == nil && json.Unmarshal(data, &config) == nil && config.VetxOnly
}
