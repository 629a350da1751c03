//go:build unix

package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// A situation is a state of the caches and the source.
type situation string

const (
	cold  situation = "cold"  // every cache but the module cache is empty
	warm  situation = "warm"  // nothing changed since the last run
	edit  situation = "edit"  // one function body changed since the last run
	built situation = "built" // all is compiled, but go vet has no result to reuse
)

var allSituations = []situation{cold, warm, edit, built}

// A tool is a program to measure.
type tool struct {
	name string
	// caches names its cache directory. Tools that have the same one share compiled packages.
	caches     string
	situations []situation
	// command returns the command line, without the packages.
	command func(b *bench, s situation) ([]string, error)
}

// The peers leave out test files where they can, since ctrlvet does by default.
var allTools = []tool{
	{"ctrlvet", "ctrlvet", []situation{cold, warm, edit}, binary("ctrlvet")},
	{"list", "list", []situation{cold, warm, edit}, goList},
	{"vet", "vet", allSituations, stockVet},
	{"vettool", "vet", []situation{built}, ctrlvetAsVettool},
	{"staticcheck", "staticcheck", []situation{cold, warm, edit}, binary("staticcheck", "-tests=false")},
	{"nilaway", "nilaway", []situation{cold, warm, edit}, nilaway},
}

func binary(name string, args ...string) func(*bench, situation) ([]string, error) {
	return func(b *bench, _ situation) ([]string, error) {
		return append([]string{filepath.Join(b.bin, name)}, args...), nil
	}
}

// nilaway is kept to the module's own packages, as its manual recommends.
func nilaway(b *bench, s situation) ([]string, error) {
	return binary("nilaway", "-test=false", "-include-pkgs="+b.module)(b, s)
}

func goList(*bench, situation) ([]string, error) { return []string{"go", "list", "-deps"}, nil }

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
	program, err := os.ReadFile(filepath.Join(b.bin, "ctrlvet"))
	if err != nil {
		return nil, err
	}
	unseen := filepath.Join(b.work, "ctrlvet-vettool")
	if err := os.WriteFile(unseen, append(program, rand.Text()...), 0o700); err != nil {
		return nil, err
	}
	return []string{"go", "vet", "-vettool=" + unseen}, nil
}
