package lostupdate

import (
	"fmt"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// An endpoint is one of the two ways to write an object that has the status subresource.
// Each ignores what the other takes.
type endpoint struct {
	// category and misdirected are the finding for a change that only goes to the other endpoint.
	category, misdirected string
	owns                  func(query.Change) bool
	receives              func(model.Request) bool
}

var (
	statusEndpoint = endpoint{
		category:    status,
		misdirected: "ignores the status of this type; write it through the status subresource",
		owns:        func(c query.Change) bool { return c.In(kube.StatusField) },
		receives:    model.Request.WritesStatus,
	}
	mainEndpoint = endpoint{
		category:    spec,
		misdirected: "writes only the status; update the object itself first",
		owns: func(c query.Change) bool {
			// The status endpoints of built-in types take metadata.
			return c.In(kube.SpecField) || c.InMetadata(kube.LabelsField, kube.AnnotationsField, kube.FinalizersField) && !kube.IsBuiltIn(c.Object.Type.Name)
		},
		receives: func(r model.Request) bool { return !r.WritesStatus() && r.Verb != model.Get && r.Verb != model.Delete },
	}
)

func (c checker) checkWrite(r model.Request) {
	switch {
	// A patch that is not computed from the object says nothing about what the program meant to send.
	case (r.Verb == model.Patch || r.Verb == model.PatchStatus) && !r.IsMerge():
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
	if isPassedIn(r.Object) && r.Replaces == bdd.False && slices.ContainsFunc(pending, func(change query.Change) bool { return !right.owns(change) }) {
		return
	}
	for _, change := range pending {
		if right.owns(change) && c.IsMeant(change, r) && !change.JudgedInCallee(r) && !c.MaySend(change, r, right.receives, c.Now()) && !c.IsScratch(change, r) &&
			change.Async == r.Async && !c.findings.IsIncidental(change) {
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
			if to.owns(change) && c.IsMeant(change, earlier) && !change.JudgedInCallee(r) && !c.MaySend(change, earlier, to.receives, r.Time) && !c.MadeAgain(change, earlier, r) &&
				change.Async == earlier.Async {
				c.blamed[earlier.Steps().Innermost().Site] = true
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

func (c checker) report(category string, r model.Request, change query.Change, between finding.Trace, fate string) {
	c.blamed[r.Steps().Innermost().Site] = true
	var severity rule.Severity
	if category == spec && len(change.Path) == 1 && change.Args[1].Kind == summary.Zero {
		severity, fate = rule.Note, "only empties it, and has no effect, since "+r.Verb+" writes only the status"
	}
	c.findings.Add(finding.Finding{
		Pos: r.Stand, Category: category, Severity: severity, Message: fmt.Sprintf("the change to %s %s", model.Spell(change.Path), fate),
		Trace: append(finding.Trace(nil).Into(change.Steps()), between...).Into(r.Trail),
	})
}
