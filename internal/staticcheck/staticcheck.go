// Package staticcheck offers Staticcheck's SA checks, for -enable=staticcheck.
package staticcheck

import (
	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/staticcheck"
)

// Analyzers returns the SA checks that Staticcheck itself runs by default.
//
// They take facts from the comments and function bodies of every dependency,
// and silently miss findings under a driver that loads less.
func Analyzers() []*analysis.Analyzer {
	var analyzers []*analysis.Analyzer
	for _, check := range staticcheck.Analyzers {
		if !check.Doc.NonDefault {
			analyzers = append(analyzers, check.Analyzer)
		}
	}
	return analyzers
}
