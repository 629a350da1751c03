package driver

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
)

// A survey is what the whole-program stage needs besides the inventories. It is made while the packages are analysed.
type survey struct {
	input program.Input
	// key covers the manifests.
	key cache.Key
	err error
	// dir is where the paths in the settings start.
	dir string
}

func startSurvey(cfg Config, graph *load.Graph) <-chan survey {
	done := make(chan survey, 1)
	if cfg.Stage == nil {
		return done
	}
	go func() {
		mains, modules := mainsOf(graph)
		s := survey{input: program.Input{WholeModules: graph.WholeModules, Mains: mains}, dir: cfg.Dir}
		s.scan(modules)
		done <- s
	}()
	return done
}

// scan adds the manifests of the modules that it does not have yet.
func (s *survey) scan(modules []string) {
	h := cache.NewHasher().Key(s.key)
	for _, module := range modules {
		if s.err != nil || slices.ContainsFunc(s.input.Trees, func(t *manifest.Tree) bool { return t.Module == module }) {
			continue
		}
		var tree *manifest.Tree
		if tree, s.err = program.Scan(module, s.dir); s.err != nil {
			break
		}
		s.input.Trees = append(s.input.Trees, tree)
		for _, file := range tree.Files {
			sum, _ := cache.HashFile(file) // the stage reports a file that matters and cannot be read
			h.Text(s.checkout().name(file)).Key(sum)
		}
	}
	s.key = h.Sum()
}

func (s *survey) checkout() checkout { return checkout(s.input.Trees[0].Root) }

// mainsOf returns the main packages that use the Kubernetes libraries, and the directories of their modules.
func mainsOf(graph *load.Graph) (mains []program.Main, modules []string) {
	for _, p := range graph.Packages {
		if p.Name != "main" || !p.Own || p.TestVariant || p.Module == nil || !p.Module.Main || !p.HasFiles() {
			continue
		}
		main, usesKubernetes := program.Main{Path: p.Path}, false
		for _, imported := range append(p.Closure(), p) {
			usesKubernetes = usesKubernetes || kube.IsCore(imported.Path)
			if imported.Own && imported.HasFiles() && !slices.Contains(main.Imports, imported.Path) {
				main.Imports = append(main.Imports, imported.Path)
			}
			if m := imported.Module; m != nil && m.Path == kube.ControllerRuntime {
				if main.RuntimeVersion = m.Version; m.Replace != nil {
					main.RuntimeVersion = m.Replace.Version
				}
			}
		}
		if usesKubernetes {
			if mains = append(mains, main); !slices.Contains(modules, p.Module.Dir) {
				modules = append(modules, p.Module.Dir)
			}
		}
	}
	return mains, modules
}

func mainModules(graph *load.Graph) (modules []string) {
	for _, p := range graph.Packages {
		if p.Requested && p.Module != nil && p.Module.Main && !slices.Contains(modules, p.Module.Dir) {
			modules = append(modules, p.Module.Dir)
		}
	}
	return modules
}

// keepInventory stores a package's inventory apart from its outcome, so that a run with nothing to do need not read it.
func (r *run) keepInventory(u *unit, key cache.Key) {
	var encoded bytes.Buffer
	if u.inventory != nil && gob.NewEncoder(&encoded).Encode(u.inventory) == nil {
		u.InventoryKey = cache.NewHasher().Key(key).Text("inventory").Sum()
		r.cache.Put(u.InventoryKey, encoded.Bytes())
	}
}

func (r *run) inventoryOf(ctx context.Context, u *unit) (*inventory.Package, error) {
	if u.inventory != nil || u.err != nil {
		return u.inventory, nil
	}
	restored := new(inventory.Package)
	if data, ok := r.cache.Get(u.InventoryKey); ok && gob.NewDecoder(bytes.NewReader(data)).Decode(restored) == nil {
		return restored, nil
	}
	again := &unit{Package: u.Package, plan: r.plans.inventory}
	err := r.analyse(ctx, again)
	return again.inventory, err
}

// runStage takes the stage's output from the cache, unless a package, a manifest or a setting has changed.
func (r *run) runStage(ctx context.Context, stage *program.Stage, graph *load.Graph, s survey, claims []claim.Claim) (out program.Output, err error) {
	if len(s.input.Mains) == 0 && len(claims) > 0 && graph.WholeModules {
		s.scan(mainModules(graph)) // a library has CRDs too
	}
	if s.err != nil || len(s.input.Trees) == 0 {
		return out, s.err
	}
	root := s.checkout()
	h := cache.NewHasher().Key(r.key).Key(s.key).Text(root.name(settings.Current().ConfigDir), fmt.Sprint(stage.Describes, s.input.WholeModules, s.input.Mains))
	s.input.Claims = claims
	encodedClaims, err := root.encode(claims)
	if err != nil {
		return out, err
	}
	h.Text(string(encodedClaims))
	var own []*unit
	for _, p := range graph.Packages {
		if u := r.units[p.ID]; p.Own && u.plan != nil && !p.TestVariant {
			own = append(own, u)
			h.Text(p.ID, root.name(p.Dir), fmt.Sprint(p.Requested, u.err != nil)).Key(u.sourceKey).Key(u.apiKey)
		}
	}
	key := h.Sum()
	if data, ok := r.cache.Get(key); ok && root.decode(data, &out) == nil {
		return out, nil
	}

	s.input.Packages, s.input.Dirs = map[string]*program.Package{}, map[string]string{}
	for _, p := range graph.Packages {
		s.input.Dirs[p.Path] = p.Dir
	}
	var loading errgroup.Group
	loading.SetLimit(runtime.GOMAXPROCS(0))
	for _, u := range own {
		p := &program.Package{Dir: u.Dir, Requested: u.Requested, Partial: u.err != nil, Skips: slices.ContainsFunc(u.Findings, isSkip)}
		if s.input.Packages[u.Path] = p; u.Module != nil {
			p.Module = u.Module.Dir
		}
		loading.Go(func() (err error) {
			p.Inventory, err = r.inventoryOf(ctx, u)
			return err
		})
	}
	if err := loading.Wait(); err != nil {
		return out, err
	}
	out = contain(stage, s.input)
	// The text of a problem may have a path in its middle.
	if encoded, err := root.encode(out); err == nil && len(out.Problems) == 0 {
		r.cache.Put(key, encoded)
	}
	return out, nil
}

// contain keeps a panic of the stage from costing the other findings.
func contain(stage *program.Stage, in program.Input) (out program.Output) {
	defer func() {
		if r := recover(); r != nil {
			out = program.Output{Problems: []manifest.Problem{{
				At:  manifest.Position{File: filepath.Join(in.Trees[0].Module, "go.mod"), Line: 1},
				Err: fmt.Sprintf("internal error in the whole-program checks: panic in %s: %v", panicSite(), r),
			}}}
		}
	}()
	return stage.Run(in)
}

// addStage merges the stage's output into the result.
func (r *Result) addStage(out program.Output) {
	for _, f := range out.Findings {
		finding := Finding{
			Package: f.Package, Analyzer: f.Analyzer, Category: f.Category, Severity: f.Severity, Message: f.Message,
			URL: f.URL, Pos: f.At.Pos, End: f.At.End, Func: f.Func,
		}
		for _, related := range f.Related {
			finding.Related = append(finding.Related, Related{Pos: related.At.Pos, End: related.At.End, Message: related.Message})
		}
		if fix := f.Fix; fix != nil {
			finding.Fixes = []Fix{{Message: fix.Message, Edits: []Edit{{File: fix.File, Start: fix.Offset, End: fix.Offset, New: fix.Text}}}}
		}
		r.Findings = append(r.Findings, finding)
	}
	r.Findings = sortFindings(r.Findings)
	for _, problem := range out.Problems {
		r.Problems = append(r.Problems, Problem{Package: problem.At.File, Err: fmt.Sprintf("%s:%d: %s", problem.At.File, problem.At.Line, problem.Err)})
	}
	r.Notices, r.Programs = append(r.Notices, out.Notices...), out.Descriptions
}
