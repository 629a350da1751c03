//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A row is the cost of one tool in one situation.
type row struct {
	tool      string
	situation situation
	cpu, wall time.Duration
	// peak is the resident memory, in bytes, of the largest process.
	peak int64
	// stopped says that the run hit the limit, so that the figures are lower bounds.
	stopped bool
	status  int
}

// measureAll returns what it has measured even if it fails.
func (b *bench) measureAll(ctx context.Context, tools []tool, situations []situation) ([]row, error) {
	// This also downloads the modules, which is not to be measured.
	packages, err := b.listPackages(ctx)
	if err != nil {
		return nil, err
	}
	b.module = packages[0].Module.Path
	if b.editFile == "" && slices.Contains(situations, edit) {
		if b.editFile, err = chooseFile(packages); err != nil {
			return nil, err
		}
		fmt.Fprintln(os.Stderr, "editing", b.editFile)
	}
	var rows []row
	for _, t := range tools {
		measured, err := b.measureTool(ctx, t, situations)
		rows = append(rows, measured...)
		if err != nil {
			return rows, fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return rows, nil
}

// measureTool goes on from the caches of the tool's cold run, if it has a finished one.
// Otherwise it uses the shared build cache, so that the dependencies are compiled only once.
func (b *bench) measureTool(ctx context.Context, t tool, situations []situation) ([]row, error) {
	var rows []row
	buildCache, filled := b.ownBuildCache(t.name), false
	for _, s := range situations {
		if !slices.Contains(t.situations, s) {
			continue
		}
		if s != cold && !filled {
			buildCache = b.sharedBuildCache
			if !t.uncached {
				if _, err := b.execute(ctx, t, warm, buildCache); err != nil {
					return rows, err
				}
			}
		}
		r, err := b.median(ctx, t, s, buildCache)
		if err != nil {
			return rows, err
		}
		fmt.Fprintf(os.Stderr, "%s, %s: %.2f s of CPU, %.2f s, %d MB, status %d\n",
			t.name, s, r.cpu.Seconds(), r.wall.Seconds(), r.peak/1e6, r.status)
		rows = append(rows, r)
		filled = !r.stopped
	}
	return rows, nil
}

// slowRun is the CPU time beyond which noise matters less than the cost of running again.
const slowRun = 30 * time.Second

func (b *bench) median(ctx context.Context, t tool, s situation, buildCache string) (row, error) {
	var rows []row
	for range b.runs {
		r, err := b.measure(ctx, t, s, buildCache)
		if err != nil || r.stopped || len(rows) == 0 && r.cpu > slowRun {
			return r, err
		}
		rows = append(rows, r)
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.cpu, b.cpu) })
	return rows[len(rows)/2], nil
}

// measure brings the situation about, and runs the tool once.
func (b *bench) measure(ctx context.Context, t tool, s situation, buildCache string) (_ row, err error) {
	switch s {
	case cold:
		if err := os.RemoveAll(b.cacheDir(t.name)); err != nil {
			return row{}, err
		}
	case edit:
		restore, editErr := editBody(b.editFile)
		if editErr != nil {
			return row{}, editErr
		}
		defer func() { err = errors.Join(err, restore()) }()
	}
	return b.execute(ctx, t, s, buildCache)
}

func (b *bench) cacheDir(tool string) string { return filepath.Join(b.work, tool+"-caches") }

func (b *bench) ownBuildCache(tool string) string { return filepath.Join(b.cacheDir(tool), "go") }
