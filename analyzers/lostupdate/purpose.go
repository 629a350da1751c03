package lostupdate

import (
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// checkPurposes reports the writes to the main endpoint that are there for the status alone. They achieve nothing, whatever follows.
func (c checker) checkPurposes() {
	for _, r := range c.Requests {
		if t := r.Object.Type; r.Repeat || c.blamed[r.Steps().Innermost().Site] || t.Is(summary.Pointer) && !model.IsGeneric(t) && !c.findings.HasStatusEndpoint(t) {
			continue
		}
		purpose := c.OnlyForStatus(r)
		if purpose == nil {
			continue
		}
		// A change can tell the type of an object that is sent as an interface.
		if !c.findings.HasStatusEndpoint(r.Object.Type) && (purpose.Change == nil || !c.findings.HasStatusEndpoint(purpose.Change.Path[0].Owner)) {
			continue
		}
		ignored := r.Verb + " " + statusEndpoint.misdirected
		found := finding.Finding{Pos: r.Stand, Category: status}
		switch {
		case purpose.Change != nil && purpose.Change.Certain():
			c.report(status, r, *purpose.Change, nil, "is lost, since "+ignored)
			continue
		case purpose.Change != nil:
			found.Message, found.Trace = "only the status can have changed, but "+ignored, found.Trace.At(purpose.Change.Stand, "this call is given the status")
		case purpose.Test != nil:
			found.Message, found.Trace = "this is sent because the status differs, but "+ignored, found.Trace.At(purpose.Test.Stand, "the status is compared here")
		default:
			found.Message, found.Trace = purpose.Function+" makes no other write, but "+ignored, found.Trace.At(c.SSA.Pos(), "its name says that it writes the status")
			found.Severity = rule.Warning
		}
		found.Trace = found.Trace.Into(r.Trail)
		c.findings.Add(found)
	}
}
