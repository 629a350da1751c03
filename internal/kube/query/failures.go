package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// Failures lists the Failed marks that the object may hold at the given time.
func Failures(f *flow.Func, object *flow.Value, time int, under flow.Cond) []flow.Case {
	return slices.DeleteFunc(f.Witnesses(f.Load(f.Address(object, model.FailedField), time), under), func(c flow.Case) bool {
		return !c.Value.Marked(model.Failed) || c.Blur != nil || c.Echo != nil
	})
}

// fromTypedClient reports whether a Failed mark is in the object that a typed client returned.
func fromTypedClient(failure *flow.Value) bool { return failure.Text == model.NeverNil }

// NilResults returns the witnesses for a dereferenced pointer being what a call returned with its error.
func NilResults(f *flow.Func, deref *flow.Event) []Witness {
	if !mayBeZero(f, deref, func(zero *flow.Value) bool { return zero.Tag == model.Failed }) {
		return nil
	}
	return slices.DeleteFunc(Nils(f, deref), func(w Witness) bool {
		// Errors of other things than objects are often dropped because they can't happen.
		return w.Value.Tag != model.Failed || !w.Value.Type.Has(model.API) && !errorTestedLater(f, deref, w.Cond) || !comesWithError(f, w)
	})
}

// DropsOwnError reports whether the nil of a witness comes from a helper that returns no error, and was the result of no request.
// Errors of the program's own functions are mostly dropped because they can't happen.
func DropsOwnError(f *flow.Func, w Witness) bool {
	return w.Origin.Innermost().Text == model.BesideError && f.Any(flow.Called, func(e *flow.Event) bool {
		return e.Instr.Pos() == w.Origin.Site.Pos && !kube.ReturnsError(e.Call.Signature)
	})
}

// An EmptyUse is the use of a field of an object that a failed request has left empty.
type EmptyUse struct {
	Place, Failure *flow.Value
	Cond           flow.Cond
	// Tests are those of the object's fields that let it through.
	Tests []token.Pos
}

// EmptyUses returns those of a Loaded event, or of the dereference of a field that is nil only because its object is empty.
func EmptyUses(f *flow.Func, e *flow.Event) (uses []EmptyUse) {
	if e.Loose || e.Kind == flow.Deref && !mayBeZero(f, e, func(zero *flow.Value) bool { return zero.Home != nil }) {
		return nil
	}
	for _, c := range f.Cases(e.Args[0], e.Cond) {
		if e.Kind == flow.Loaded {
			uses = append(uses, emptyUses(f, e, c.Value, c.Cond)...)
		} else if place := c.Value.Home; c.Value.Kind == summary.Zero && place != nil && model.OfAPI(place.Field()) {
			uses = append(uses, emptyUses(f, e, place, f.Surely(c.Cond, e.Cond))...)
		}
	}
	return uses
}

func emptyUses(f *flow.Func, e *flow.Event, place *flow.Value, under flow.Cond) (uses []EmptyUse) {
	object := place.Object()
	if object.Kind != summary.Fresh && object.Kind != summary.Copy {
		return nil
	}
	for _, failure := range Failures(f, object, e.Time, under) {
		if object.Kind == summary.Copy && failure.Value.Trail.Site.Pos == e.Instr.Pos() {
			continue // the callee has copied its own failure, which is a finding there
		}
		if !cameInList(f, failure.Value) && !trustsCache(f, failure.Value) && isEmpty(f, place, e.Time, failure.Cond) && !needsEmptyToMatch(f, failure, e) &&
			(isEmpty(f, f.Address(object, model.Meta, model.NameField), e.Time, failure.Cond) || !isSpec(place)) &&
			f.Possible(failure.Cond) && !f.Untied(e.Cond, failure.Value.Trail) {
			uses = append(uses, EmptyUse{place, failure.Value, failure.Cond, passedTests(f, object, failure, e)})
		}
	}
	return uses
}

// needsEmptyToMatch reports whether a use is only reached if a library's predicate, such as a lookup in a set, accepts a text that the failure has left empty.
func needsEmptyToMatch(f *flow.Func, failure flow.Case, use *flow.Event) bool {
	isEmptyText := func(arg *flow.Value) bool {
		v := f.Only(arg, failure.Cond)
		return arg.Type.Is(summary.String) && arg.Kind == summary.Choice && v != nil && v.Kind == summary.Zero
	}
	return slices.ContainsFunc(flow.During(f.Events, failure.Value.Time, use.Time), func(e *flow.Event) bool {
		return e.Kind == flow.Called && e.Call.Summary == nil && e.Call.Result != nil && e.Call.Result.Type.Is(summary.Bool) &&
			slices.ContainsFunc(e.Args, isEmptyText) && f.Implies(failure.Cond, f.Holds(e.Call.Result))
	})
}

// VoidProof returns the object and the failure of a typed client's Get, if a nil test stands for "it exists".
func VoidProof(f *flow.Func, test *flow.Event) (object, failure *flow.Value) {
	object = f.Only(test.Args[0], test.Cond)
	if object == nil || test.Args[1].Kind != summary.Zero || object.Kind != summary.Fresh || !object.Type.Has(model.Object) {
		return nil, nil
	}
	for _, c := range Failures(f, object, test.Time, test.Cond) {
		// The test decides nothing if the path says already whether the call failed.
		if fromTypedClient(c.Value) && c.Cond != test.Cond && !errorTestedLater(f, test, c.Cond) {
			return object, c.Value
		}
	}
	return nil, nil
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

// comesWithError reports whether the call that returned a nil can have failed on the paths
// of the witness. The summary of a large function may have lost that tie.
func comesWithError(f *flow.Func, w Witness) bool {
	return !slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if e.Kind != flow.Called || e.Stand != w.Origin.Site.Pos || e.Call.Result == nil || e.Loop != nil {
			return false
		}
		last := e.Call.Signature.Results().Len() - 1
		return last > 0 && f.ResultType(e.Call, last).Named("error") && f.Implies(w.Cond, f.Nil(f.Part(e.Call.Result, flow.Nth(last))))
	})
}

// trustsCache reports whether a function that has no error to return asks only whether a Get of
// controller-runtime found nothing. That is the only failure of a client that reads a synced cache.
func trustsCache(f *flow.Func, failure *flow.Value) bool {
	if fromTypedClient(failure) || kube.ReturnsError(f.SSA.Signature) {
		return false
	}
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		get, ok := e.Instr.(*ssa.Call)
		if !ok || e.Kind != flow.Called || e.Stand != failure.Trail.Site.Pos || len(*get.Referrers()) != 1 {
			return false
		}
		test, ok := (*get.Referrers())[0].(*ssa.Call)
		return ok && ssautil.Callee(&test.Call) != nil && kube.OpOf(ssautil.Callee(&test.Call)) == kube.IsNotFound
	})
}

// cameInList reports whether a failure is in an element of what a call returned.
// A summary does not tie elements to the errors that were collected with them.
func cameInList(f *flow.Func, failure *flow.Value) bool {
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Called && e.Stand == failure.Trail.Site.Pos && e.Call.Signature.Results().Len() > 0 && f.ResultType(e.Call, 0).Is(summary.Slice)
	})
}

// isSpec reports whether the place is outside the metadata. An object that was named before its Get is
// the start of a new one, whose empty spec is meant.
func isSpec(place *flow.Value) bool { return place.Path()[0].Name != model.Meta.Name }

func isEmpty(f *flow.Func, place *flow.Value, time int, under flow.Cond) bool {
	return slices.ContainsFunc(f.Cases(f.Load(place, time), under), func(c flow.Case) bool { return c.Value.Kind == summary.Zero })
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

// passedTests returns the tests of the object's fields that let the empty object through.
func passedTests(f *flow.Func, object *flow.Value, failure flow.Case, use *flow.Event) (tests []token.Pos) {
	for _, e := range f.Events {
		if e.Kind != flow.Compared || e.Time < failure.Value.Time || e.Time > use.Time || !f.Overlap(e.Cond, failure.Cond) {
			continue
		}
		if v := f.Only(e.Args[0], f.And(e.Cond, failure.Cond)); v != nil && v.Home != nil && v.Home.Object() == object {
			tests = append(tests, e.Stand)
		}
	}
	return tests
}
