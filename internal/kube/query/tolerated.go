package query

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A reasonTest asks an error for one of the server's reasons, such as NotFound.
type reasonTest struct {
	*flow.Event
	reason string
	passes flow.Cond
}

func reasonTests(f *flow.Func) (tests []reasonTest) {
	for e := range f.All(flow.Called) {
		if e.Call.Callee == nil || e.Call.Result == nil || len(e.Args) != 1 {
			continue
		}
		switch name := e.Call.Name(); kube.OpOf(e.Call.Callee) {
		case kube.IsNotFound, kube.IsOtherReason:
			tests = append(tests, reasonTest{e, strings.TrimPrefix(name, "Is"), f.Holds(e.Call.Result)})
		case kube.IgnoreNotFound, kube.IgnoreOtherReason:
			tests = append(tests, reasonTest{e, strings.TrimPrefix(name, "Ignore"), f.And(f.Nil(e.Call.Result), f.Nil(e.Args[0]).Not())})
		}
	}
	return tests
}

// NeverTolerated reports whether all paths of under tolerate an error for a reason that it cannot
// have, because a helper has already absorbed that reason or has kept only the error's text.
func (s Scope) NeverTolerated(under flow.Cond) bool {
	f := s.Func
	for _, test := range reasonTests(f) {
		if tolerated := f.And(test.Cond, test.passes); f.Overlap(under, tolerated) && s.lacksReason(f, test.Args[0], test.Cond, test.Time, test.reason, 0) {
			under = f.And(under, tolerated.Not())
		}
	}
	return under == bdd.False
}

// lacksReason reports whether err, as of the given time, has the reason on no path of under.
func (p *Package) lacksReason(f *flow.Func, err *flow.Value, under flow.Cond, time int, reason string, depth int) bool {
	tests := reasonTests(f)
	return depth < maxCallerDepth && f.Every(err, f.And(under, f.Nil(err).Not()), func(c flow.Case) bool {
		if slices.ContainsFunc(tests, func(test reasonTest) bool {
			return test.reason == reason && f.Only(test.Args[0], c.Cond) == c.Value && !f.Overlap(c.Cond, test.passes) && depth > 0
		}) {
			return true
		}
		for _, e := range flow.During(f.Events, 0, time) {
			if e.Kind != flow.Called {
				continue
			}
			if result := model.ErrorOf(f, e.Call); result != nil && f.Only(result, c.Cond) == c.Value {
				return p.returnsWithout(Site{f, e}, c.Cond, reason, depth+1)
			}
		}
		return false
	})
}

func (p *Package) returnsWithout(at Site, under flow.Cond, reason string, depth int) (lacks bool) {
	if callee := p.Record(at.Call.Code); callee != nil {
		callee.Try(callee.Left()/2, func() {
			lacks = !callee.Any(flow.Returned, func(e *flow.Event) bool {
				return !p.lacksReason(callee, e.Args[len(e.Args)-1], e.Cond, e.Time, reason, depth)
			})
		})
		return lacks
	}
	if at.Call.Callee == nil {
		return false
	}
	switch kube.OpOf(at.Call.Callee) {
	case kube.NewError:
		return at.Args[0].Type.Is(summary.String)
	case kube.FlatErrorf:
		return true
	case kube.IgnoreNotFound, kube.IgnoreOtherReason:
		return at.Call.Name() == "Ignore"+reason
	case kube.Errorf:
		if format := at.Args[0]; format.Kind != summary.Const || !strings.Contains(format.Text, "%w") && !strings.Contains(format.Text, "]w") {
			return format.Kind == summary.Const
		}
		fallthrough
	case kube.WrapError:
		causes := slices.DeleteFunc(slices.Clone(at.Func.Spread(at.Call)), func(v *flow.Value) bool { return !v.Type.Named("error") })
		return len(causes) > 0 && !slices.ContainsFunc(causes, func(cause *flow.Value) bool {
			return !p.lacksReason(at.Func, cause, under, at.Time, reason, depth)
		})
	}
	return false
}
