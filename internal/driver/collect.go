package driver

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

// collect gathers the result from the processed units.
func (r *run) collect(graph *load.Graph) (*Result, error) {
	result := &Result{Notices: graph.Notices, WholeModules: graph.WholeModules, hashes: map[string][sha256.Size]byte{}}
	checkedFiles := map[string]bool{}
	reported := map[Problem]bool{}
	for _, p := range graph.Packages {
		u := r.units[p.ID]
		// The failure of a library that is not analysed shows in the packages that it blocks.
		if u.err != nil && (u.Requested || u.plan != nil) {
			// A test variant mostly fails as its plain package does, which comes first.
			if same := (Problem{u.Path, u.err.Error()}); !reported[same] {
				reported[same] = true
				result.Problems = append(result.Problems, Problem{u.ID, same.Err})
			}
		}
		if !u.Requested || u.plan == nil {
			continue
		}
		for _, f := range u.Findings {
			if rule.IsRemark(f.Category) {
				result.Remarks = append(result.Remarks, f)
			} else {
				result.Findings = append(result.Findings, f)
			}
		}
		if u.err == nil {
			result.Packages = append(result.Packages, u.Path)
		}
		source, _ := u.Written() // an error is in u.err
		for _, file := range source.Files {
			result.hashes[file.Name] = file.Hash
			if u.err == nil {
				checkedFiles[file.Name] = true
			}
		}
	}
	if err := graph.NewerGo(); err != nil && len(result.Problems) > 0 {
		if len(result.Packages) == 0 {
			return nil, err
		}
		result.Notices = append(result.Notices, err.Error())
	}
	result.Findings = sortFindings(result.Findings)
	slices.SortFunc(result.Problems, func(a, b Problem) int { return cmp.Compare(a.Package, b.Package) })
	slices.Sort(result.Packages)
	result.Packages = slices.Compact(result.Packages)
	result.Files = slices.Sorted(maps.Keys(checkedFiles))
	return result, nil
}
