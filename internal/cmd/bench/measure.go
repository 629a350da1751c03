//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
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
	// They lack the child processes that were still running.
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

func (b *bench) measureTool(ctx context.Context, t tool, situations []situation) ([]row, error) {
	var rows []row
	primed := false
	for _, s := range situations {
		if !slices.Contains(t.situations, s) {
			continue
		}
		if s != cold && !primed {
			r, err := b.execute(ctx, t, warm)
			if err != nil {
				return rows, err
			}
			if r.stopped {
				return rows, errors.New("filling the caches takes longer than -limit")
			}
		}
		primed = true
		r, err := b.median(ctx, t, s)
		if err != nil {
			return rows, err
		}
		fmt.Fprintf(os.Stderr, "%s, %s: %.2f s of CPU, %.2f s, %d MB, status %d\n",
			t.name, s, r.cpu.Seconds(), r.wall.Seconds(), r.peak/1e6, r.status)
		rows = append(rows, r)
		if r.stopped {
			break // the next situation would start from half-filled caches
		}
	}
	return rows, nil
}

func (b *bench) median(ctx context.Context, t tool, s situation) (row, error) {
	var rows []row
	for range b.runs {
		r, err := b.measure(ctx, t, s)
		if err != nil || r.stopped {
			return r, err
		}
		rows = append(rows, r)
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.cpu, b.cpu) })
	return rows[len(rows)/2], nil
}

// measure brings the situation about, and runs the tool once.
func (b *bench) measure(ctx context.Context, t tool, s situation) (row, error) {
	if s == cold {
		if err := os.RemoveAll(b.cacheDir(t)); err != nil {
			return row{}, err
		}
	}
	if s != edit {
		return b.execute(ctx, t, s)
	}
	restore, err := editBody(b.editFile)
	if err != nil {
		return row{}, err
	}
	r, err := b.execute(ctx, t, s)
	return r, errors.Join(err, restore())
}

func (b *bench) cacheDir(t tool) string { return filepath.Join(b.work, t.caches+"-caches") }

func (b *bench) execute(ctx context.Context, t tool, s situation) (row, error) {
	argv, err := t.command(b, s)
	if err != nil {
		return row{}, err
	}
	limited := ctx
	if b.limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, b.limit)
		defer cancel()
	}
	caches := b.cacheDir(t)
	tmp := filepath.Join(caches, "tmp") // a stopped go command leaves its files behind
	if err := os.MkdirAll(tmp, 0o750); err != nil {
		return row{}, err
	}
	cmd := exec.CommandContext(limited, argv[0], slices.Concat(argv[1:], b.patterns)...)
	cmd.Dir = b.dir
	cmd.Env = append(cmd.Environ(),
		"GOCACHE="+filepath.Join(caches, "go"),
		"GOTMPDIR="+tmp,
		"CTRLVET_CACHE="+filepath.Join(caches, "ctrlvet"),
		"STATICCHECK_CACHE="+filepath.Join(caches, "staticcheck"))
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return row{}, err
	}
	if ctx.Err() != nil {
		return row{}, ctx.Err()
	}
	state := cmd.ProcessState
	r := row{
		tool: t.name, situation: s,
		cpu:     state.UserTime() + state.SystemTime(),
		wall:    time.Since(start),
		peak:    peakBytes(state),
		stopped: limited.Err() != nil,
		status:  state.ExitCode(),
	}
	// The peers exit with 1 for findings and failures alike, so a person must look.
	log := filepath.Join(b.work, t.name+"-"+string(s)+".log")
	return r, os.WriteFile(log, output.Bytes(), 0o600)
}

func peakBytes(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss * 1024
}
