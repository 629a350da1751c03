//go:build unix

// Bench measures ctrlvet beside its peers on any module. See docs/performance.md.
//
// Usage:
//
//	bench [flags] [packages]
//
// It finds the tools in PATH.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var b bench
	flag.StringVar(&b.dir, "dir", ".", "the module to measure on")
	flag.StringVar(&b.work, "work", "", "keep the caches in this directory, for later runs (default: a temporary one)")
	flag.StringVar(&b.sharedBuildCache, "gocache", "", "build cache for tools that have no finished cold run; never emptied (default: that of go vet's cold run)")
	flag.StringVar(&b.editFile, "edit", "", "file to edit and restore (default: one in the package that most others depend on)")
	flag.DurationVar(&b.limit, "limit", 0, "stop a cold run after this long, and report lower bounds")
	flag.IntVar(&b.runs, "runs", 3, "report the run with the median CPU of this many; a slow run is not repeated")
	toolNames := flag.String("tools", "ctrlvet,list,vet,vettool,staticcheck,nilaway,printer,self", "tools to run")
	situationNames := flag.String("situations", "cold,warm,moved,edit,built", "situations to measure")
	flag.Parse()

	if b.patterns = flag.Args(); len(b.patterns) == 0 {
		b.patterns = []string{"./..."}
	}
	if b.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	tools, err := choose(allTools, *toolNames, func(t tool) string { return t.name })
	if err != nil {
		return fmt.Errorf("-tools: %w", err)
	}
	situations, err := choose(allSituations, *situationNames, func(s situation) string { return string(s) })
	if err != nil {
		return fmt.Errorf("-situations: %w", err)
	}
	if b.work == "" {
		if b.work, err = os.MkdirTemp("", "ctrlvet-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.work)
	}
	if b.sharedBuildCache == "" {
		b.sharedBuildCache = b.ownBuildCache("vet")
	}
	for _, dir := range []*string{&b.dir, &b.work, &b.sharedBuildCache} {
		if *dir, err = filepath.Abs(*dir); err != nil {
			return err
		}
	}

	if err := adoptOrphans(); err != nil {
		return err
	}
	// An interrupt must still restore the edited file.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	rows, err := b.measureAll(ctx, tools, situations)
	return errors.Join(err, printTable(os.Stdout, rows))
}

// choose returns the items that a comma-separated list names, in the order of all.
func choose[T any](all []T, list string, name func(T) string) ([]T, error) {
	wanted := strings.Split(list, ",")
	var chosen []T
	var known []string
	for _, item := range all {
		known = append(known, name(item))
		if slices.Contains(wanted, name(item)) {
			chosen = append(chosen, item)
		}
	}
	for _, w := range wanted {
		if !slices.Contains(known, w) {
			return nil, fmt.Errorf("unknown name %q; choose from %s", w, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// A bench holds the settings of one invocation.
type bench struct {
	dir, work        string
	sharedBuildCache string
	patterns         []string
	module           string
	editFile         string
	limit            time.Duration
	runs             int
}
