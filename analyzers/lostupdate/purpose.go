package lostupdate

import (
	"fmt"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
)

// checkPurposes reports the writes to the main endpoint that are there for the status alone. They achieve nothing, whatever follows.
func (c checker) checkPurposes() {
	for _, r := range c.Requests {
		if r.Repeat || c.blamed[r.Steps().Innermost().Site] || !c.findings.HasStatusEndpoint(r.Object.Type) {
			continue
		}
		switch change, test := c.OnlyForStatus(r); {
		case change != nil:
			c.report(status, r, *change, nil, fmt.Sprintf("is lost, since %s %s", r.Verb, statusEndpoint.misdirected))
		case test != nil:
			c.findings.Add(finding.Finding{
				Pos: r.Stand, Category: status, Trace: finding.Trace(nil).At(test.Stand, "the status is compared here").Into(r.Trail),
				Message: fmt.Sprintf("this is sent because the status differs, but %s %s", r.Verb, statusEndpoint.misdirected),
			})
		}
	}
}
