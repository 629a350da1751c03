package nilfield

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
	omission "github.com/ctrlvet/ctrlvet/internal/kube/query/omitted"
)

// checkOmitted comes after the other checks, so that a claim which may fail never takes the place of their findings.
func checkOmitted(s *finding.Set, f *flow.Func) {
	if rule.Enabled(s.Pass, optional) || !rule.Enabled(s.Pass, omitted) {
		return
	}
	for e := range f.All(flow.Deref) {
		if !isOfPointer(e) {
			continue
		}
		for _, w := range query.Nils(f, e) {
			if isOptional(w) {
				addOptional(s, e, w)
				break
			}
		}
	}
}

func isOptional(w query.Witness) bool { return !w.Literal() && model.IsOptional(w.Value) }

func addOptional(s *finding.Set, e *flow.Event, w query.Witness) {
	c := omission.Claim(s.Scope, e, w)
	// The callee has a finding of its own, to which this call can only add the origin.
	if c == nil && (e.Note == model.Reported || !rule.Enabled(s.Pass, optional)) || e.Note == model.Reported && c.Role == claim.Awaits {
		return
	}
	part := ""
	if c != nil {
		part = omitted
	}
	s.Add(finding.Finding{
		Pos: e.Stand, Category: optional, Part: part, Claim: c, Cause: w.Value, Trace: s.NilTrace(w, e),
		Message: fmt.Sprintf("%s is nil for %s, and then this dereference panics; test it for nil first", pointerName(s, e, w.Value), trigger(w.Value)),
	})
}

// trigger describes the object that lacks the field, in the words of its manifest.
func trigger(field *flow.Value) string {
	steps := omission.Steps(field)
	subject, path := model.ShortName(steps[0].Field().Owner), []string(nil)
	element := ""
	for _, step := range steps {
		switch {
		case step.Field() != nil && step.Field().JSON != "":
			path = append(path, step.Field().JSON)
		case step.Field() == nil && len(path) > 0:
			element, path = " "+singular(path[len(path)-1]), nil
		}
	}
	article := "a"
	if strings.ContainsAny(subject[:1], "AEIOaeio") {
		article = "an"
	}
	return fmt.Sprintf("%s %s%s with no `%s`", article, subject, element, cmp.Or(strings.Join(path, "."), field.Field().Name))
}

// singular names one element of a list.
func singular(list string) string {
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"uses", "us"}, {"ches", "ch"}, {"lves", "lf"}, {"ss", "ss entry"}, {"us", "us entry"}, {"tls", "tls entry"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(list, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return list + " entry"
}
