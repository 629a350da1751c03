package lostupdate

import (
	"fmt"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// An endpoint is one of the two ways to write an object that has the status subresource.
// Each ignores what the other takes.
type endpoint struct {
	// category and misdirected are the finding for a change that only goes to the other endpoint.
	category, misdirected string
	owns                  func(model.Change) bool
	receives              func(model.Request) bool
}

var (
	statusEndpoint = endpoint{
		category:    status,
		misdirected: "ignores the status of this type; write it through the status subresource",
		owns:        func(c model.Change) bool { return c.In("Status") },
		receives:    model.Request.WritesStatus,
	}
	mainEndpoint = endpoint{
		category:    spec,
		misdirected: "writes only the status; update the object itself first",
		owns: func(c model.Change) bool {
			// The status endpoints of built-in types take metadata.
			return c.In("Spec") || inMetadata(c, "Labels", "Annotations", "Finalizers") && !kube.IsBuiltIn(c.Object.Type.Name)
		},
		receives: func(r model.Request) bool { return !r.WritesStatus() && r.Verb != model.Get && r.Verb != model.Delete },
	}
)

func inMetadata(c model.Change, fields ...string) bool {
	return c.In(model.Meta.Name) && len(c.Path) > 1 && slices.Contains(fields, c.Path[1].Name)
}

func (c checker) checkWrite(r model.Request) {
	switch {
	// A patch that is not computed from the object says nothing about what the program meant to send.
	case (r.Verb == model.Patch || r.Verb == model.PatchStatus) && (r.Base == nil || r.Base.Kind == summary.Part):
	case r.WritesStatus():
		c.checkMisdirected(r, mainEndpoint)
		c.checkOverwritten(r, statusEndpoint)
	case r.Verb == model.Update || r.Verb == model.Patch:
		c.checkMisdirected(r, statusEndpoint)
		c.checkOverwritten(r, mainEndpoint)
	}
}

// checkMisdirected reports a change that belongs to the endpoint that r does not go to, and that nothing else sends.
func (c checker) checkMisdirected(r model.Request, right endpoint) {
	pending := c.Pending(r.Object, r.Time, r.Cond)
	// A generated client leaves the change in the caller's object. If the request has other work to do, the caller may send it next.
	if isPassedIn(r.Object) && r.Replaces == bdd.False && slices.ContainsFunc(pending, func(change model.Change) bool { return !right.owns(change) }) {
		return
	}
	for _, change := range pending {
		if right.owns(change) && c.isMeant(change, r) && !judgedInCallee(change, r) && !c.maySend(change, right, c.Now()) && !c.isScratch(change, r) && c.sites.precedes(change, r) {
			c.report(right.category, r, change, nil, fmt.Sprintf("is lost, since %s %s", r.Verb, right.misdirected))
			return
		}
	}
}

// checkOverwritten reports a change that r would send, had the server's answer to an earlier request not replaced it.
func (c checker) checkOverwritten(r model.Request, to endpoint) {
	for _, earlier := range c.bypassing(to) {
		if earlier.Time >= r.Time {
			break
		}
		var replaced flow.Cond
		switch {
		case earlier.Object == r.Object:
			replaced = c.And(earlier.Replaces, r.Cond)
		case earlier.AnsweredBy(c.Func, r.Object):
			replaced = c.And(earlier.Cond, r.Cond)
		default:
			continue
		}
		for _, change := range c.Pending(earlier.Object, earlier.Time, replaced) {
			if to.owns(change) && c.isMeant(change, earlier) && !judgedInCallee(change, r) && !c.maySend(change, to, r.Time) && !c.madeAgain(change, earlier, r) &&
				c.sites.precedes(change, earlier) {
				trace := finding.Trace(nil).At(earlier.Stand, earlier.Verb+" answers with the server's version of the object")
				c.report(overwritten, r, change, trace, fmt.Sprintf("is gone before this %s, since the answer to %s replaced it; make it afterwards", r.Verb, earlier.Verb))
				return
			}
		}
	}
}

// bypassing lists the requests that go elsewhere while a change for an endpoint is pending.
// They are few, which saves comparing each write with all requests before it.
func (c checker) bypassing(to endpoint) []model.Request {
	requests, known := c.bypasses[to.category]
	if !known {
		for _, r := range c.Requests {
			if !to.receives(r) && r.Verb != model.CreateOrUpdate && slices.ContainsFunc(c.Pending(r.Object, r.Time, r.Cond), to.owns) {
				requests = append(requests, r)
			}
		}
		c.bypasses[to.category] = requests
	}
	return requests
}

func (c checker) report(category string, r model.Request, change model.Change, between finding.Trace, fate string) {
	c.findings.Add(finding.Finding{
		Pos: r.Stand, Category: category, Message: fmt.Sprintf("the change to %s %s", finding.Spell(change.Path), fate),
		Trace: append(finding.Trace(nil).Into(change.Steps()), between...).Into(r.Trail),
	})
}

// maySend reports whether something may send a change to an endpoint before the given time.
// Any object of the type counts, since the change may have been copied.
func (c checker) maySend(change model.Change, to endpoint, before int) bool {
	return slices.ContainsFunc(c.Requests, func(r model.Request) bool {
		t := r.Object.Type
		return change.Time < r.Time && r.Time < before && to.receives(r) && c.Overlap(r.Cond, change.Cond) &&
			(t == nil || t.Is(summary.Interface) || t.Named(kube.Unstructured) || t.Name == change.Object.Type.Name)
	}) || c.Escapes(change, before)
}

// madeAgain reports whether a change may be restored between two requests.
func (c checker) madeAgain(change model.Change, replacing, write model.Request) bool {
	return slices.ContainsFunc(c.Changes(write.Object, replacing.Time, write.Time, write.Cond), change.Touches)
}

// judgedInCallee reports whether a change and a request both belong to one call of a function that had the last word on them.
func judgedInCallee(change model.Change, r model.Request) bool {
	if change.Instr != r.Instr {
		return false
	}
	return change.Kind == flow.Foreign || change.Trail != nil && change.Trail.Innermost().Site.Remote != nil && r.Replaces != bdd.False
}
