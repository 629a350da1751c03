package driver

import (
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/program/omissions"
)

func isSkip(f Finding) bool { return f.Analyzer == rule.Skipped && f.Category == "" }

func (r *Result) claims() []claim.Claim {
	claims := make([]claim.Claim, len(r.claimed))
	for i, f := range r.claimed {
		claims[i] = *f.Claim
	}
	return claims
}

// settleClaims keeps, for each place, the first finding whose claim holds. Without verdicts none does.
func (r *Result) settleClaims(verdicts []omissions.Verdict) {
	if verdicts == nil {
		verdicts = slices.Repeat([]omissions.Verdict{{Reason: omissions.NotRead, Unjudged: true}}, len(r.claimed))
	}
	shown := map[token.Position]bool{}
	var dismissed []Finding
	for i, f := range r.claimed {
		verdict := verdicts[i]
		if f.Claim.Role == claim.Supports {
			continue
		}
		if notice := "some optional fields were not checked: " + verdict.Reason; verdict.Unjudged && f.Claim.Role == claim.Stands && !slices.Contains(r.Notices, notice) {
			r.Notices = append(r.Notices, notice)
		}
		if f.Claim.Role == claim.Awaits && verdict.Holds() {
			verdict = r.supported(&f, verdicts)
		}
		switch f.Claim = nil; {
		case f.Category == rule.UsedDirective:
			if verdict.Holds() || verdict.Unjudged {
				r.Remarks = append(r.Remarks, f)
			}
		case !verdict.Holds():
			f.Category, f.Message, f.Related = rule.Dismissed, verdict.Reason, nil
			if verdict.At.IsValid() {
				f.Related = []Related{{Pos: verdict.At, End: verdict.At}}
			}
			dismissed = append(dismissed, f)
		case !shown[f.Pos]:
			if shown[f.Pos] = true; verdict.Refused || verdict.Foreign {
				f.Severity = rule.Named(f.Analyzer).Graded(settings.Current(), f.Category, rule.Note)
			}
			r.Findings = append(r.Findings, f)
		}
	}
	r.Remarks = append(r.Remarks, slices.DeleteFunc(dismissed, func(f Finding) bool { return shown[f.Pos] })...)
}

// supported returns the verdict on a caller's claim that leads through f, and gives f its trace.
func (r *Result) supported(f *Finding, verdicts []omissions.Verdict) omissions.Verdict {
	verdict := omissions.Verdict{Reason: "no caller in sight passes an object that may lack the field", Unjudged: !r.WholeModules}
	for i, caller := range r.claimed {
		if caller.Claim.Role != claim.Supports || caller.Claim.Field() != f.Claim.Field() {
			continue
		}
		step := slices.IndexFunc(caller.Related, func(step Related) bool { return step.Pos.Filename == f.Pos.Filename && step.Pos.Line == f.Pos.Line })
		if step < 0 {
			continue
		}
		if verdict = verdicts[i]; !verdict.Holds() {
			continue
		}
		if f.Category != rule.UsedDirective {
			f.Related = slices.Delete(slices.Clone(caller.Related), step, step+1)
		}
		break
	}
	return verdict
}
