package nilfield

import (
	"cmp"
	"fmt"
	"slices"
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
	isDone := rule.Enabled(s.Pass, optional)
	if !isDone && !rule.Enabled(s.Pass, omitted) {
		return
	}
	addFirst := func(f *flow.Func, e *flow.Event) {
		witnesses := query.Nils(f, e)
		if i := slices.IndexFunc(witnesses, func(w query.Witness) bool { return isOptional(f, w) }); i >= 0 {
			addOptional(s, f, e, witnesses[i])
		}
	}
	for e := range f.All(flow.Deref) {
		if isOfPointer(e) && !isDone {
			addFirst(f, e)
		}
		if isOfPointer(e) {
			s.Handovers(f, e, addFirst)
		}
	}
}

func isOptional(f *flow.Func, w query.Witness) bool {
	return !w.Literal() && (model.IsOptional(w.Value) || model.AwaitsDefault(f, w.Value))
}

func addOptional(s *finding.Set, f *flow.Func, e *flow.Event, w query.Witness) {
	c := omission.Claim(query.Scope{Package: s.Package, Func: f}, e, w)
	// The callee has a finding of its own, to which this call can only add the origin.
	if e.Note == model.Reported && (c == nil || c.Role == claim.Awaits) {
		return
	}
	part := ""
	if c != nil {
		part = omitted
	}
	// A long path that the source does not spell would only repeat the trigger.
	name := pointerName(s, e, w.Value)
	if field := w.Value.Field(); name == finding.Describe(w.Value, "") && len(w.Value.Path()) > 3 {
		name = model.ShortName(field.Owner) + "." + field.Name
	}
	severity := rule.Error
	if model.InPrerelease(w.Value) {
		severity = rule.Note
	}
	s.Add(finding.Finding{
		Pos: e.Stand, Severity: severity, Category: optional, Part: part, Claim: c, Cause: w.Value, OnlyJoins: c == nil && !rule.Enabled(s.Pass, optional),
		Trace:   s.NilTrace(w, e),
		Message: fmt.Sprintf("%s is nil for %s, and then this dereference panics; test it for nil first", name, trigger(w.Value)),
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
