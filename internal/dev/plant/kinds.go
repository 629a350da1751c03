package main

import (
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A kind is one way to put a bug in. Kinds go by syntax and types, and use neither the engine nor its
// tables, so that the measure does not share their blind spots.
type kind struct {
	name string
	// analyzer is the one that should report the bug.
	analyzer string
	// at returns the mutation for a node, or nil if the node is no site.
	at func(c *code, node inspector.Cursor) *mutation
}

var kinds = []*kind{
	{"status", "lostupdate", dropStatus},
	{"guard", "nilmap", dropGuard},
	{"deepcopy", "cachemutate", dropDeepCopy},
	{"sort", "maporder", dropSort},
	{"notfound", "notfound", dropIgnoreNotFound},
	{"refetch", "staleretry", hoistFetch},
	{"patchbase", "patchbase", takeBaseLate},
}

func kindNames() string {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return strings.Join(names, ",")
}

// A mutation plants one bug.
type mutation struct {
	at    ast.Node
	edits []edit
	// obstacle says why there are no edits.
	obstacle string
}
