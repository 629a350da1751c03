// Package emptyobject reports objects that are used although fetching them failed.
package emptyobject

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the emptyobject analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "emptyobject",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, e := range f.Events {
		switch e.Kind {
		case flow.Deref:
			if mayBeZero(f, e, func(zero *flow.Value) bool { return zero.Tag == model.Failed }) {
				checkNilResult(s, f, e)
			}
			if mayBeZero(f, e, func(zero *flow.Value) bool { return zero.Home != nil }) {
				checkNilField(s, f, e)
			}
		case flow.Loaded:
			checkEmptyField(s, f, e)
		case flow.Compared:
			checkProof(s, f, e)
		}
	}
}

// mayBeZero spares the costly questions about paths for the many pointers that are no such zero on any.
func mayBeZero(f *flow.Func, e *flow.Event, wanted func(*flow.Value) bool) (found bool) {
	isWanted := func(v *flow.Value) bool { return v.Kind == summary.Zero && wanted(v) }
	f.Walk(e.Args[0], e.Time, func(v *flow.Value) bool {
		passes := v.Kind == summary.Choice || v.Kind == summary.Copy
		found = found || isWanted(v) || passes && slices.ContainsFunc(v.Args, isWanted)
		return passes && !found
	})
	return found
}

// cause is the call that failed. Each pass of a loop and each caller has its own mark for it.
func cause(failure *flow.Value) any { return failure.Trail.Site }

func checkNilResult(s *finding.Set, f *flow.Func, e *flow.Event) {
	for _, w := range model.Nils(f, e) {
		// Errors of other things are often dropped because they can't happen.
		if w.Value.Tag == model.Failed && (w.Value.Type.Has(model.API) || errorTestedLater(f, e, w.Cond)) && comesWithError(f, w) {
			s.Add(finding.Finding{
				Pos: e.Stand, Cause: cause(w.Value), Trace: s.NilTrace(w, e),
				Message: fmt.Sprintf("the %s is nil if %s failed, and then this use panics; return or skip on the error first", model.ShortName(w.Value.Type), s.CallName(w.Origin.Site.Pos)),
			})
		}
	}
}

// comesWithError reports whether the call that returned a nil can have failed on the paths
// of the witness. The summary of a large function may have lost that tie.
func comesWithError(f *flow.Func, w model.Witness) bool {
	return !slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if e.Kind != flow.Called || e.Stand != w.Origin.Site.Pos || e.Call.Result == nil || e.Loop != nil {
			return false
		}
		last := e.Call.Signature.Results().Len() - 1
		return last > 0 && f.ResultType(e.Call, last).Named("error") && f.Implies(w.Cond, f.Nil(f.Part(e.Call.Result, flow.Nth(last))))
	})
}

// checkNilField reports the dereference of a pointer field that is nil only because the object is empty.
func checkNilField(s *finding.Set, f *flow.Func, e *flow.Event) {
	for _, c := range f.Cases(e.Args[0], e.Cond) {
		if place := c.Value.Home; c.Value.Kind == summary.Zero && place != nil && model.OfAPI(place.Field()) {
			checkPlace(s, f, e, flow.Case{Value: place, Cond: f.Surely(c.Cond, e.Cond)})
		}
	}
}

func checkEmptyField(s *finding.Set, f *flow.Func, e *flow.Event) {
	for _, place := range f.Cases(e.Args[0], e.Cond) {
		checkPlace(s, f, e, place)
	}
}

func checkPlace(s *finding.Set, f *flow.Func, e *flow.Event, place flow.Case) {
	object := place.Value.Object()
	if object.Kind != summary.Fresh || e.Loose {
		return
	}
	for _, failure := range model.Failures(f, object, e.Time, place.Cond) {
		if cameInList(f, failure.Value) || trustsCache(f, failure.Value) {
			continue
		}
		if !isEmpty(f, place.Value, e.Time, failure.Cond) || !isEmpty(f, f.Address(object, model.Meta, model.NameField), e.Time, failure.Cond) && isSpec(place.Value) {
			continue
		}
		s.Add(finding.Finding{
			Pos: e.Stand, Cause: cause(failure.Value), Trace: append(finding.From(failure.Value.Trail), passedTests(f, object, failure, e)...).Into(e.Trail),
			Message: fmt.Sprintf("%s of the %s is used although %s may have failed, which leaves it empty; return or skip on the error first",
				finding.Spell(place.Value.Path()), model.ShortName(object.Type), s.CallName(failure.Value.Trail.Site.Pos)),
		})
	}
}

// trustsCache reports whether a function that has no error to return asks only whether a Get of
// controller-runtime found nothing. That is the only failure of a client that reads a synced cache.
func trustsCache(f *flow.Func, failure *flow.Value) bool {
	if model.FromTypedClient(failure) || kube.ReturnsError(f.SSA.Signature) {
		return false
	}
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		get, ok := e.Instr.(*ssa.Call)
		if !ok || e.Kind != flow.Called || e.Stand != failure.Trail.Site.Pos || len(*get.Referrers()) != 1 {
			return false
		}
		test, ok := (*get.Referrers())[0].(*ssa.Call)
		return ok && flow.Callee(&test.Call) != nil && kube.OpOf(flow.Callee(&test.Call)) == kube.IsNotFound
	})
}

// cameInList reports whether a failure is in an element of what a call returned.
// A summary does not tie elements to the errors that were collected with them.
func cameInList(f *flow.Func, failure *flow.Value) bool {
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Called && e.Stand == failure.Trail.Site.Pos && e.Call.Signature.Results().Len() > 0 && f.ResultType(e.Call, 0).Is(summary.Slice)
	})
}

// passedTests returns the tests of the object's fields that let the empty object through.
func passedTests(f *flow.Func, object *flow.Value, failure flow.Case, use *flow.Event) (trace finding.Trace) {
	for _, e := range f.Events {
		if e.Kind != flow.Compared || e.Time < failure.Value.Time || e.Time > use.Time || !f.Overlap(e.Cond, failure.Cond) {
			continue
		}
		if v := f.Only(e.Args[0], f.And(e.Cond, failure.Cond)); v != nil && v.Home != nil && v.Home.Object() == object {
			trace = trace.At(e.Stand, "the empty object passes this test")
		}
	}
	return trace
}

// isSpec reports whether the place is outside the metadata. An object that was named before its Get is
// the start of a new one, whose empty spec is meant.
func isSpec(place *flow.Value) bool { return place.Path()[0].Name != model.Meta.Name }

func isEmpty(f *flow.Func, place *flow.Value, time int, under flow.Cond) bool {
	return slices.ContainsFunc(f.Cases(f.Load(place, time), under), func(c flow.Case) bool { return c.Value.Kind == summary.Zero })
}

// checkProof reports a nil test that stands for "it exists" after a typed client's Get.
func checkProof(s *finding.Set, f *flow.Func, e *flow.Event) {
	object := f.Only(e.Args[0], e.Cond)
	if object == nil || e.Args[1].Kind != summary.Zero || object.Kind != summary.Fresh || !object.Type.Has(model.Object) {
		return
	}
	for _, failure := range model.Failures(f, object, e.Time, e.Cond) {
		// The test decides nothing if the path says already whether the call failed.
		if model.FromTypedClient(failure.Value) && failure.Cond != e.Cond && !errorTestedLater(f, e, failure.Cond) {
			s.Add(finding.Finding{
				Pos: e.Stand, Cause: cause(failure.Value), Trace: finding.From(failure.Value.Trail),
				Message: fmt.Sprintf("the %s is never nil, since a typed client returns an empty one with its error; test the error instead", model.ShortName(object.Type)),
			})
		}
	}
}

// errorTestedLater reports whether the next test or return of an error tells failure from success.
func errorTestedLater(f *flow.Func, e *flow.Event, failed flow.Cond) bool {
	for _, next := range f.Events {
		if next.Time <= e.Time || next.Kind != flow.Compared && next.Kind != model.Tested && next.Kind != flow.Returned {
			continue
		}
		if i := slices.IndexFunc(next.Args, func(v *flow.Value) bool { return v.Type.Named("error") }); i >= 0 {
			isNil := f.Nil(next.Args[i])
			return !f.Overlap(f.And(e.Cond, failed), isNil) && f.Overlap(e.Cond, isNil)
		}
	}
	return false
}
