package driver

import (
	"crypto/sha256"
	"errors"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

// collect gathers the result from the processed units.
func (r *run) collect(graph *load.Graph) (*Result, error) {
	result := &Result{Notices: graph.Notices, WholeModules: graph.WholeModules, members: graph.Members, hashes: map[string][sha256.Size]byte{}}
	reported := map[[2]string]bool{}
	for _, p := range graph.Packages {
		u := r.units[p.ID]
		if u.Own && u.Module != nil && u.Module.Dir != "" {
			result.Roots = append(result.Roots, u.Module.Dir)
		}
		// The failure of a library that is not analysed shows in the packages that it blocks.
		if u.err != nil && !u.Extra && (u.Requested || u.plan != nil) {
			// A test variant mostly fails as its plain package does, which comes first.
			if same := [2]string{u.Path, u.err.Error()}; !reported[same] {
				reported[same] = true
				problem := Problem{Package: u.ID, Err: u.err.Error()}
				if partial, ok := errors.AsType[*load.PartialError](u.err); ok {
					problem.Missing, problem.LeftOut = partial.Missing, partial.LeftOut
				}
				result.Problems = append(result.Problems, problem)
			}
		}
		if !u.Requested || u.plan == nil {
			continue
		}
		for _, f := range u.Findings {
			switch f.rename(r.roots.File); {
			case f.Claim != nil:
				result.claimed = append(result.claimed, f)
			case rule.IsRemark(f.Category):
				result.Remarks = append(result.Remarks, f)
			default:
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
				result.Files = append(result.Files, file.Name)
			}
		}
	}
	if err := graph.NewerGo(); err != nil && len(result.Problems) > 0 {
		if len(result.Packages) == 0 {
			return nil, err
		}
		result.Notices = append(result.Notices, err.Error())
	}
	result.sort()
	return result, nil
}
