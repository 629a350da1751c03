package lostupdate

import (
	"fmt"
	"go/ast"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

const unsent = "unsent"

func checkUnsent(s *finding.Set, f *flow.Func) {
	// One request would send all that one run of statements does to one part.
	type cause struct {
		object  *flow.Value
		part    string
		stretch ast.Node
	}
	for _, u := range s.UnsentChanges(f) {
		severity, repair := rule.Error, "update the object"
		if u.In(kube.StatusField) {
			severity, repair = rule.Warning, "write the status"
		}
		if u.In(kube.StatusField) && u.Sometimes {
			severity = rule.Note // a later reconcile may take the other path
		}
		s.Add(finding.Finding{
			Pos: u.Stand, Category: unsent, Severity: severity, Cause: cause{u.Object, u.Path[0].Name, s.Stretch(u)},
			Message: fmt.Sprintf("the change to %s stays in memory, since the reconcile can succeed without sending it; %s before returning", model.Spell(u.Path), repair),
			Trace:   finding.From(u.Origin.Trail).At(u.Return, "it returns here, with no request since the change"),
		})
	}
}
