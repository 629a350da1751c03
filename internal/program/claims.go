package program

import (
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/omissions"
)

// judgeClaims needs all packages but those for tests, since any may have the default that a claim overlooks.
func (r *run) judgeClaims() {
	if len(r.Claims) == 0 {
		return
	}
	module := omissions.Module{Code: r.code, Trees: r.Trees, Shipped: map[string]bool{}, Whole: r.WholeModules}
	for _, main := range r.Mains {
		if !r.isSideline(r.Packages[main.Path]) {
			module.Mains = append(module.Mains, main.Path)
			for _, path := range main.Imports {
				module.Shipped[path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.Packages)) {
		switch p := r.Packages[path]; {
		case !module.Shipped[path] && (r.isSideline(p) || omissions.IsForTests(path)):
		case p.Inventory == nil || p.Partial || p.Skips:
			r.Verdicts = slices.Repeat([]omissions.Verdict{{Reason: path + " was not checked in full, and may set or demand them", Unjudged: true}}, len(r.Claims))
			return
		default:
			module.Packages = append(module.Packages, p.Inventory)
		}
	}
	r.Verdicts = omissions.Judge(module, r.Claims)
}

func (r *run) isSideline(p *Package) bool {
	return slices.ContainsFunc(r.Trees, func(tree *manifest.Tree) bool { return tree.Module == p.Module && tree.IsSideline(p.Dir) })
}
