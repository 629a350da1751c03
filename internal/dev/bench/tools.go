//go:build unix

package main

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A situation is a state of the caches and the source.
type situation string

const (
	cold  situation = "cold"  // every cache but the module cache is empty
	warm  situation = "warm"  // nothing changed since the last run
	edit  situation = "edit"  // one function body changed since the last run
	moved situation = "moved" // the checkout is at a path that the caches have not seen
	built situation = "built" // all is compiled, but go vet has no result to reuse
)

var allSituations = []situation{cold, warm, moved, edit, built}

// A tool is a program to measure.
type tool struct {
	name       string
	situations []situation
	// command returns the command line, without the packages.
	command func(b *bench, s situation) ([]string, error)
	// uncached tools keep nothing between runs, so they need no run to fill caches.
	uncached bool
	// succeeds lists the exit statuses of a complete run, if the tool's statuses tell.
	succeeds []int
	// ownPackages says that the command names what it checks, from ctrlvet's own module.
	ownPackages bool
}

var commonSituations = []situation{cold, warm, edit}

// The peers leave out test files where they can, since ctrlvet does by default.
// Go vet comes before the tools that may use its build cache.
var allTools = []tool{
	{name: "ctrlvet", situations: []situation{cold, warm, moved, edit}, command: fixed("ctrlvet"), succeeds: []int{0, 3}},
	{name: "list", situations: []situation{cold, warm, moved, edit}, command: fixed("go", "list", "-deps"), succeeds: []int{0}},
	{name: "vet", situations: []situation{cold, warm, edit, built}, command: stockVet},
	{name: "vettool", situations: []situation{built}, command: ctrlvetAsVettool},
	{name: "staticcheck", situations: commonSituations, command: fixed("staticcheck", "-tests=false")},
	{name: "nilaway", situations: commonSituations, command: nilaway, uncached: true},
	// Code that is dense in pointers costs the engine most.
	{name: "printer", situations: []situation{cold}, command: fixed("ctrlvet", "go/printer"), ownPackages: true, succeeds: []int{0, 3}},
	{name: "self", situations: []situation{cold}, command: fixed("ctrlvet", "./..."), ownPackages: true, succeeds: []int{0, 3}},
}

func fixed(argv ...string) func(*bench, situation) ([]string, error) {
	return func(*bench, situation) ([]string, error) { return argv, nil }
}

// nilaway is kept to the module's own packages, as its manual recommends.
func nilaway(b *bench, _ situation) ([]string, error) {
	return []string{"nilaway", "-test=false", "-include-pkgs=" + b.module}, nil
}

func stockVet(_ *bench, s situation) ([]string, error) {
	if s == built {
		// go vet's cache is keyed on flags, and this one changes nothing else.
		return []string{"go", "vet", "-printf.funcs=x" + rand.Text()}, nil
	}
	return []string{"go", "vet"}, nil
}

func ctrlvetAsVettool(b *bench, s situation) ([]string, error) {
	if s != built {
		return stockVet(b, s) // only to compile the packages
	}
	// go vet's cache is keyed on the tool's bytes, and trailing ones change nothing else.
	name, err := exec.LookPath("ctrlvet")
	if err != nil {
		return nil, err
	}
	unseen := filepath.Join(b.work, "ctrlvet-vettool")
	return []string{"go", "vet", "-vettool=" + unseen}, copyProgram(unseen, name, rand.Text())
}

// copyProgram streams, since on Linux a child's peak memory is at least that of this process.
func copyProgram(to, from, trailer string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(in, strings.NewReader(trailer)))
	return errors.Join(err, out.Close())
}
