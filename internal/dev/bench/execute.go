//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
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

func (b *bench) execute(ctx context.Context, t tool, s situation, buildCache string) (row, error) {
	argv, err := t.command(b, s)
	if err != nil {
		return row{}, err
	}
	limited := ctx
	if b.limit > 0 && s == cold {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, b.limit)
		defer cancel()
	}
	caches := b.cacheDir(t.name)
	tmp := filepath.Join(caches, "tmp") // a stopped go command leaves its files behind
	if err := os.MkdirAll(tmp, 0o750); err != nil {
		return row{}, err
	}
	cmd := exec.CommandContext(limited, argv[0], argv[1:]...)
	if !t.ownPackages {
		cmd.Args, cmd.Dir = append(cmd.Args, b.patterns...), b.dir
	}
	if s == moved {
		// The go command and ctrlvet go by the path of the link, so this is as good as a copy.
		cmd.Dir = filepath.Join(tmp, rand.Text())
		if err := os.Symlink(b.dir, cmd.Dir); err != nil {
			return row{}, err
		}
	}
	cmd.Env = append(cmd.Environ(),
		"GOCACHE="+buildCache,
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
	r := row{
		tool: t.name, situation: s,
		wall:    time.Since(start),
		stopped: limited.Err() != nil,
		status:  cmd.ProcessState.ExitCode(),
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		r.add(usage)
	}
	if r.stopped {
		r.addOrphans(cmd.Process.Pid)
	}
	if !r.stopped && t.succeeds != nil && !slices.Contains(t.succeeds, r.status) {
		return row{}, fmt.Errorf("exit status %d, so its cost would mean nothing:\n%s", r.status, &output)
	}
	// The peers exit with 1 for findings and failures alike, so a person must look.
	log := filepath.Join(b.work, t.name+"-"+string(s)+".log")
	return r, os.WriteFile(log, output.Bytes(), 0o600)
}

// add counts a process and the descendants that it waited for.
func (r *row) add(usage *syscall.Rusage) {
	r.cpu += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	peak := int64(usage.Maxrss) //nolint:unconvert // It is an int32 on some platforms.
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	r.peak = max(r.peak, peak)
}

// addOrphans counts the members of a killed process group that nobody waited for.
func (r *row) addOrphans(group int) {
	for {
		var usage syscall.Rusage
		if _, err := syscall.Wait4(-group, nil, 0, &usage); err == nil {
			r.add(&usage)
		} else if !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
