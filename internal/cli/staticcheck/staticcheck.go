// Package staticcheck offers Staticcheck's SA checks, for -enable=staticcheck.
package staticcheck

import (
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/staticcheck"
)

// Analyzers returns the SA checks that Staticcheck itself runs by default. They obey
// its //lint:ignore and //lint:file-ignore directives.
//
// They take facts from the comments and function bodies of every dependency,
// and silently miss findings under a driver that loads less.
func Analyzers() []*analysis.Analyzer { return slices.Clone(analyzers()) }

var analyzers = sync.OnceValue(func() []*analysis.Analyzer {
	var analyzers []*analysis.Analyzer
	for _, check := range staticcheck.Analyzers {
		if !check.Doc.NonDefault {
			analyzers = append(analyzers, obeyingDirectives(check.Analyzer))
		}
	}
	return analyzers
})
