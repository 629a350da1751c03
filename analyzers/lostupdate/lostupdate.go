// Package lostupdate reports changes to objects that never reach the server.
package lostupdate

import (
	_ "embed" // for the doc
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the lostupdate analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "lostupdate",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: status}, {Name: spec}, {Name: overwritten}, {Name: mutate}, {Name: copied}},
	Requires:   engine.Requires,
	Run:        func(pass *analysis.Pass) { finding.Check(pass, checkRequests, checkCopies) },
})

const (
	status      = "status"
	spec        = "spec"
	overwritten = "overwritten"
	mutate      = "mutate"
	copied      = "copy"
)

func checkRequests(s *finding.Set, f *flow.Func) {
	h := model.HistoryOf(f)
	if h == nil {
		return
	}
	for _, r := range h.Requests {
		switch {
		case r.Repeat:
		case r.Verb == model.CreateOrUpdate:
			checkMutate(s, h, r)
		case !r.Object.Type.Has(model.StatusSubresource) || !f.Open && callersSee(r.Object):
		case r.WritesStatus():
			checkSpec(s, h, r)
			checkOverwritten(s, h, r)
		case r.Verb == model.Update || r.Verb == model.Patch && r.Base != nil && r.Base.Kind != summary.Part:
			checkStatus(s, h, r)
		}
	}
}

// callersSee reports whether the object's history goes on in the callers, who are checked in turn.
func callersSee(object *flow.Value) bool { return object.Root().Kind == summary.Input }

// sent reports whether, after a change, a request that carries it may follow, or a call that may make one.
// Any object of the type counts, since the change may have been copied.
func sent(h *model.History, c model.Change, carries func(model.Request) bool) bool {
	return slices.ContainsFunc(h.Requests, func(r model.Request) bool {
		return r.Time > c.Time && carries(r) && (r.Object == c.Object || r.Object.Type == nil || r.Object.Type.Name == c.Object.Type.Name) && h.Overlap(r.Cond, c.Cond)
	}) || slices.ContainsFunc(h.Changes(c.Object, c.Time, h.Now(), c.Cond), func(later model.Change) bool {
		return !later.Certain() && len(later.Path) == 0
	}) || h.Hides(c)
}

func writesObject(r model.Request) bool {
	return r.Verb == model.Update || r.Verb == model.Patch || r.Verb == model.Create || r.Verb == model.CreateOrUpdate
}

func report(s *finding.Set, category string, r model.Request, c model.Change, trace finding.Trace, format string) {
	s.Add(finding.Finding{
		Pos: r.Stand, Category: category, Message: fmt.Sprintf(format, finding.Spell(c.Path), r.Verb),
		Trace: append(finding.Trace(nil).Into(c.Steps()), trace...).Into(r.Trail),
	})
}

// judgedInCallee reports whether a change and a request both belong to one call of a function that was checked alone.
func judgedInCallee(h *model.History, c model.Change, r model.Request) bool {
	if c.Instr != r.Instr {
		return false
	}
	call, ok := c.Instr.(ssa.CallInstruction)
	if !ok {
		return false
	}
	method, _ := flow.Callee(call.Common()).(*types.Func)
	return c.Kind == flow.Foreign || method != nil && method.Exported() && method.Signature().Recv() != nil
}

func checkStatus(s *finding.Set, h *model.History, r model.Request) {
	for _, c := range h.Pending(r.Object, r.Time, r.Cond) {
		if c.In("Status") && !judgedInCallee(h, c, r) && !isDefault(h, c) && !sent(h, c, model.Request.WritesStatus) && !keptForCaller(r) {
			report(s, status, r, c, nil, "the change to %s is lost, since %s ignores the status of this type; write it through the status subresource")
			return
		}
	}
}

// keptForCaller reports whether the caller still has the change after the request, and may yet write it.
func keptForCaller(r model.Request) bool { return callersSee(r.Object) && r.Replaces == bdd.False }

func checkSpec(s *finding.Set, h *model.History, r model.Request) {
	for _, c := range h.Pending(r.Object, r.Time, r.Cond) {
		// The status endpoints of built-in types take metadata.
		metadata := c.In(model.Meta.Name) && len(c.Path) > 1 && slices.Contains([]string{"Labels", "Annotations", "Finalizers"}, c.Path[1].Name) &&
			!kube.IsBuiltIn(r.Object.Type.Name)
		if (c.In("Spec") || metadata) && !isLiteral(h, c) && !judgedInCallee(h, c, r) && !isDefault(h, c) && !sent(h, c, writesObject) && !keptForCaller(r) {
			report(s, spec, r, c, nil, "the change to %s is lost, since %s writes only the status; update the object itself first")
			return
		}
	}
}

// isLiteral reports whether the change only builds an object that was never fetched.
func isLiteral(h *model.History, c model.Change) bool {
	return c.Object.Kind == summary.Fresh && !slices.ContainsFunc(h.Cases(h.Load(h.Address(c.Object, model.Meta, model.VersionField), c.Time), c.Cond), func(version flow.Case) bool {
		return version.Value.Kind != summary.Zero
	})
}

// isDefault reports whether a change only fills in what was unset, which programs do for their own reading.
func isDefault(h *model.History, c model.Change) bool {
	for place := c.Args[0]; place != nil && place != c.Object; {
		if old := h.Load(place, c.Time); place.Field() != nil && !c.In("Status") {
			switch {
			case old.Type.Is(summary.Pointer) || old.Type.Is(summary.Slice):
				if h.Implies(c.Cond, h.Nil(old)) || old.Kind == summary.Fresh {
					return true
				}
			case old.Type.Is(summary.String) || old.Type.Is(summary.Int):
				if h.Implies(c.Cond, h.Equal(old, h.Zero(old.Type, nil))) {
					return true
				}
			}
		}
		if place.Kind == summary.Address {
			place = place.Parent()
		} else {
			place = place.Home
		}
	}
	return false
}

func checkOverwritten(s *finding.Set, h *model.History, r model.Request) {
	for _, earlier := range h.Requests {
		if earlier.Object != r.Object || earlier.Time >= r.Time || earlier.WritesStatus() || earlier.Verb == model.CreateOrUpdate {
			continue
		}
		both := h.And(earlier.Replaces, r.Cond)
		for _, c := range h.Pending(r.Object, earlier.Time, both) {
			if c.In("Status") && !judgedInCallee(h, c, r) && !restored(h, c, earlier, r) {
				report(s, overwritten, r, c, finding.Trace(nil).At(earlier.Stand, earlier.Verb+" replaces the object with the server's version"),
					"the change to %s is gone before this %s, since "+earlier.Verb+" replaced the object; set the status afterwards")
				return
			}
		}
	}
}

// restored reports whether a change was written before, or may be made again after, the request that replaces the object.
func restored(h *model.History, c model.Change, replacing, write model.Request) bool {
	return slices.ContainsFunc(h.Changes(c.Object, replacing.Time, write.Time, write.Cond), func(again model.Change) bool {
		shared := min(len(again.Path), len(c.Path))
		return finding.Spell(again.Path[:shared]) == finding.Spell(c.Path[:shared])
	}) || slices.ContainsFunc(h.Requests, func(r model.Request) bool {
		return r.WritesStatus() && c.Time < r.Time && r.Time < replacing.Time && h.Overlap(r.Cond, c.Cond)
	})
}

func checkMutate(s *finding.Set, h *model.History, r model.Request) {
	during := slices.DeleteFunc(h.Changes(r.Object, r.Time, h.Now(), r.Cond), func(c model.Change) bool {
		return c.Instr != r.Instr || c.Repeat || len(c.Path) > 1 && c.Path[1].Name == "OwnerReferences"
	})
	if !r.Own() || len(during) > 0 {
		return
	}
	for _, c := range h.Pending(r.Object, r.Time, r.Cond) {
		if name := c.Path[len(c.Path)-1].Name; !c.In("TypeMeta") && (!c.In(model.Meta.Name) || name == "Labels" || name == "Annotations") {
			s.Add(finding.Finding{
				Pos: c.Entry, Category: mutate, Cause: r.Event,
				Trace:   finding.Trace(nil).Into(c.Trail).At(r.Stand, "this fetches into the object, and its mutate function sets nothing"),
				Message: fmt.Sprintf("%s is set before %s, so an existing object never gets it; set it in the mutate function", finding.Spell(c.Path), s.CallName(r.Stand)),
			})
		}
	}
}
