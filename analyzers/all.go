// Package analyzers lists ctrlvet's analyzers, for programs that host go/analysis passes.
package analyzers

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/cachemutate"
	"github.com/ctrlvet/ctrlvet/analyzers/crd"
	"github.com/ctrlvet/ctrlvet/analyzers/emptyobject"
	"github.com/ctrlvet/ctrlvet/analyzers/hotloop"
	"github.com/ctrlvet/ctrlvet/analyzers/jsonpatch"
	"github.com/ctrlvet/ctrlvet/analyzers/loopaddr"
	"github.com/ctrlvet/ctrlvet/analyzers/lostupdate"
	"github.com/ctrlvet/ctrlvet/analyzers/maporder"
	"github.com/ctrlvet/ctrlvet/analyzers/nilfield"
	"github.com/ctrlvet/ctrlvet/analyzers/nilmap"
	"github.com/ctrlvet/ctrlvet/analyzers/notfound"
	"github.com/ctrlvet/ctrlvet/analyzers/patchbase"
	"github.com/ctrlvet/ctrlvet/analyzers/ptrcompare"
	"github.com/ctrlvet/ctrlvet/analyzers/rangecopy"
	"github.com/ctrlvet/ctrlvet/analyzers/requeue"
	"github.com/ctrlvet/ctrlvet/analyzers/sharedmap"
	"github.com/ctrlvet/ctrlvet/analyzers/staleretry"
	"github.com/ctrlvet/ctrlvet/analyzers/tombstone"
	"github.com/ctrlvet/ctrlvet/analyzers/wrongerr"
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/skipped"
	"github.com/ctrlvet/ctrlvet/internal/check/wholeprogram"
)

var checks = []*analysis.Analyzer{
	nilmap.Analyzer,
	ptrcompare.Analyzer,
	loopaddr.Analyzer,
	notfound.Analyzer,
	emptyobject.Analyzer,
	nilfield.Analyzer,
	jsonpatch.Analyzer,
	cachemutate.Analyzer,
	rangecopy.Analyzer,
	maporder.Analyzer,
	lostupdate.Analyzer,
	sharedmap.Analyzer,
	tombstone.Analyzer,
	patchbase.Analyzer,
	staleretry.Analyzer,
	crd.Analyzer,
	requeue.Analyzer,
	hotloop.Analyzer,
	wrongerr.Analyzer,
}

var all = slices.Concat(checks, wholeprogram.All, []*analysis.Analyzer{directive.Analyzer, skipped.After(checks)})

// All returns every analyzer, in a new slice. Those for whole programs (rbac, scheme, fieldindex and watch)
// report only in the ctrlvet command.
func All() []*analysis.Analyzer { return slices.Clone(all) }
