package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

// RunModules is Run for all packages of every module in cfg.Dir and below it, with one result.
// A module that can't be checked is a problem, and the others are still checked.
func RunModules(ctx context.Context, cfg Config) (*Result, error) {
	top, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, err
	}
	cfg.Patterns, cfg.EachModule = nil, true
	all := &Result{WholeModules: true}
	var covered []string
	var nothing error
	for _, dir := range append([]string{top}, load.ModulesBelow(top)...) {
		if slices.Contains(covered, dir) {
			continue
		}
		cfg.Dir = dir
		result, err := Run(ctx, cfg)
		name, _ := filepath.Rel(top, dir) // dir is below top
		switch name = filepath.ToSlash(name); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			all.add(result)
			covered = append(covered, slices.DeleteFunc(result.members, func(member string) bool { return !load.Covers(dir, []string{"./..."}, member) })...)
		case !errors.As(err, new(load.EmptyError)):
			all.Problems = append(all.Problems, Problem{Package: "the module in " + name, Err: err.Error()})
		case dir == top:
			nothing = err
		default:
			all.Notices = append(all.Notices, fmt.Sprintf("the module in %s has no packages to check", name))
		}
	}
	if len(all.Packages)+len(all.Problems) == 0 {
		return nil, nothing
	}
	all.sort()
	return all, nil
}

func (r *Result) add(other *Result) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Remarks = append(r.Remarks, other.Remarks...)
	r.Problems = append(r.Problems, other.Problems...)
	r.Notices = append(r.Notices, other.Notices...)
	r.Packages = append(r.Packages, other.Packages...)
	r.Files = append(r.Files, other.Files...)
	r.Programs = append(r.Programs, other.Programs...)
	r.Roots = append(r.Roots, other.Roots...)
	r.WholeModules = r.WholeModules && other.WholeModules
	maps.Copy(other.hashes, r.hashes)
	r.hashes = other.hashes
}
