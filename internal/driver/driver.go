// Package driver runs analyzers on Go packages without compiling anything.
//
// It visits the import graph in parallel, imports first. A package to analyse is either found in
// the cache, or checked in full, analysed and dropped; only its facts and findings stay.
package driver

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/portable"
	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
	"github.com/ctrlvet/ctrlvet/internal/program"
)

// Config says what to check.
type Config struct {
	// Dir is where the go command runs. Empty means the current directory.
	Dir string
	// Patterns name the packages. None means "./...".
	Patterns []string
	// Tags are build tags, as for go build -tags.
	Tags string
	// Tests adds the test files of the named packages.
	Tests bool
	// Analyzers see libraries as declarations only, and get facts from own packages only.
	Analyzers []*analysis.Analyzer
	// Whole are analyzers that need the facts of every dependency, read with bodies and comments.
	Whole []*analysis.Analyzer
	// Stage, if set, runs on the programs that the packages are part of.
	Stage *program.Stage
	// SettingsKey stands for all that changes the analyzers' behaviour. It is part of cache keys.
	SettingsKey string
	// SettingsDir is where the paths in those settings start, if they have any.
	SettingsDir string
	// EachModule says that nested modules get runs of their own, also if a go.work leaves them out.
	EachModule bool
	// Progress, if set, is called after each package, by one goroutine at a time.
	Progress func(done, total int)
}

// A run is the state of one call of Run.
type run struct {
	cache  *cache.Cache
	loader *load.Loader
	plans  plans
	// key covers what all packages' results depend on.
	key cache.Key
	// roots make the file names in keys, facts and findings portable.
	roots       portable.Roots
	settingsDir string
	// units has one for each package, by ID.
	units map[string]*unit
}

// Run checks the packages. An error means that nothing could be checked; it gives cause and remedy in one line.
func Run(ctx context.Context, cfg Config) (*Result, error) {
	if len(cfg.Patterns) == 0 {
		cfg.Patterns = []string{"./..."}
	}
	plans, err := newPlans(cfg.Analyzers, cfg.Whole, cfg.Stage != nil)
	if err != nil {
		return nil, fmt.Errorf("internal error: %w", err)
	}
	defer runtime.KeepAlive(newBallast())

	opened := make(chan *cache.Cache, 1)
	go func() { opened <- cache.Open() }()
	graph, err := load.List(ctx, load.Config{Dir: cfg.Dir, Patterns: cfg.Patterns, Tags: cfg.Tags, Tests: cfg.Tests, EachModule: cfg.EachModule, Programs: cfg.Stage != nil})
	if err != nil {
		return nil, err
	}
	r := &run{
		cache:       <-opened,
		plans:       plans,
		roots:       graph.Roots,
		settingsDir: cfg.SettingsDir,
		key:         cache.NewHasher().Key(graph.Key()).Text(cfg.SettingsKey).Sum(),
		units:       make(map[string]*unit, len(graph.Packages)),
	}
	r.loader = load.NewLoader(graph, r.cache, func(p *load.Package) bool { return r.units[p.ID].plan != nil })
	progress := progress{report: cfg.Progress}
	for _, p := range graph.Packages {
		u := &unit{Package: p, plan: plans.of(p)}
		r.units[p.ID] = u
		if u.plan != nil {
			progress.total++
		}
	}

	surveyed := startSurvey(cfg, graph)
	walked := make(chan struct{})
	go func() {
		defer close(walked)
		graph.Walk(func(p *load.Package) {
			if u := r.units[p.ID]; ctx.Err() == nil {
				r.process(ctx, u)
				if u.plan != nil {
					progress.advance()
				}
			}
		})
	}()
	select {
	case <-walked:
	case <-ctx.Done():
		select {
		case <-walked:
		case <-time.After(cancelGrace):
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer r.cache.Trim()
	result, err := r.collect(graph)
	if err != nil || cfg.Stage == nil {
		return result, err
	}
	out, err := r.runStage(ctx, cfg.Stage, graph, <-surveyed, result.claims())
	if err != nil {
		return nil, err
	}
	result.settleClaims(out.Verdicts)
	result.addStage(out)
	return result, nil
}

// cancelGrace is how long a cancelled run waits for its go commands to end. An analyzer can't be
// stopped, so one that takes longer is left behind.
const cancelGrace = 250 * time.Millisecond

// newBallast returns memory that the garbage collector counts as live, and so waits longer for,
// but that is never touched, and so takes up no RAM. While the heap is small and all of it stays
// in use, as it does during loading, collecting is wasted time. Unlike a higher GOGC this adds
// a fixed amount to the peak, and changes no setting of the process.
func newBallast() []byte { return make([]byte, 128<<20) }

type progress struct {
	report      func(done, total int)
	mu          sync.Mutex
	done, total int
}

func (p *progress) advance() {
	if p.report == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	p.report(p.done, p.total)
}
