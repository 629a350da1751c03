package driver

import (
	"cmp"
	"crypto/sha256"
	"go/token"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/program"
)

// A Result is the outcome of a run.
type Result struct {
	// Findings are sorted by position, with one copy of each that test variants share.
	Findings []Finding
	// Remarks are the diagnostics that are about the run. See [rule.IsRemark].
	Remarks []Finding
	// Problems are the packages that could not be checked.
	Problems []Problem
	// Notices tell what the run did not cover, one line each.
	Notices []string
	// Packages are the import paths of the checked packages.
	Packages []string
	// WholeModules says that the patterns leave out no package of the main modules.
	WholeModules bool
	// Files are the absolute names of the checked files.
	Files []string
	// Programs is set if the stage was asked to describe them.
	Programs []program.Description
	// Roots are the directories of the modules with own code.
	Roots []string

	// claimed are the findings and remarks that wait for the whole-program stage.
	claimed []Finding
	// members are the directories of the main modules.
	members []string
	hashes  map[string][sha256.Size]byte
}

// Unchanged reports whether content is what the run analysed as the named file.
// Edits are valid for that content only.
func (r *Result) Unchanged(file string, content []byte) bool {
	hash, ok := r.hashes[file]
	return ok && hash == sha256.Sum256(content)
}

// A Problem says why a package, or a manifest with roles, could not be checked.
type Problem struct {
	Package string
	// Err has one line for each error.
	Err string
	// Missing names each package that could not be loaded, with the cause, if the rest was checked
	// with their values unknown. LeftOut names the functions for which that did not work.
	Missing, LeftOut []string
}

// A Finding is a diagnostic with its positions resolved.
type Finding struct {
	// Package is the ID of the package, as go list prints it.
	Package  string
	Analyzer string
	Category string
	Severity rule.Severity
	Message  string
	URL      string
	// End equals Pos if the diagnostic has no end.
	Pos, End token.Position
	// Misuse is valid if the finding stands on a call, and the harm is done in the callee.
	Misuse token.Position
	// Func names the enclosing declaration, such as "F" or "(*T).M". It is empty outside any.
	Func    string
	Related []Related
	Fixes   []Fix
	// Claim is set until the whole-program stage has judged it.
	Claim *claim.Claim
}

// Path returns the import path of the finding's package.
func (f Finding) Path() string {
	path, _, _ := strings.Cut(f.Package, " ")
	return path
}

// Related is one step of a finding's trace.
type Related struct {
	Pos, End token.Position
	Message  string
}

// A Fix is one way to remove a finding.
type Fix struct {
	Message string
	Edits   []Edit
}

// An Edit replaces the bytes from Start up to End of a file.
type Edit struct {
	File       string
	Start, End int
	New        string
}

// sort orders the lists, and leaves one copy of what they repeat.
func (r *Result) sort() {
	r.Findings = sortFindings(r.Findings)
	slices.SortStableFunc(r.Problems, func(a, b Problem) int { return cmp.Compare(a.Package, b.Package) })
	for _, list := range []*[]string{&r.Packages, &r.Files, &r.Roots} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
}

// sortFindings orders findings and keeps the first of equal ones.
func sortFindings(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(compareFindings(a, b), cmp.Compare(a.Package, b.Package))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 })
}

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Pos.Filename, b.Pos.Filename),
		cmp.Compare(a.Pos.Line, b.Pos.Line),
		cmp.Compare(a.Pos.Column, b.Pos.Column),
		cmp.Compare(a.Analyzer, b.Analyzer),
		cmp.Compare(a.Category, b.Category),
		cmp.Compare(a.Message, b.Message),
	)
}
