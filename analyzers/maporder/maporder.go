// Package maporder reports the order of a map leaking into API objects and hashes.
package maporder

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/declpass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the maporder analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "maporder",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: declpass.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	index := declpass.Of(pass).Index
	leaks := func(direct bool) func(*finding.Set, *flow.Func) {
		return func(s *finding.Set, f *flow.Func) {
			for _, leak := range s.Leaks(f) {
				if direct == (leak.Origin.LastLocal() == leak.Origin) {
					report(s, leak, s.FateOf(leak, index))
				}
			}
		}
	}
	// A list is named by the first field that it reaches, not by those that callers put that field in.
	finding.Check(pass, leaks(true), leaks(false))
}

// A fieldCause is a field that one function fills from several maps. It is stable only once all are sorted.
type fieldCause struct {
	builder *ast.FuncDecl
	storer  *flow.Func
	field   string
}

// A remoteCause is a range in another package, where one sort serves all the calls of a function.
type remoteCause struct {
	caller *flow.Func
	place  token.Position
}

func report(s *finding.Set, leak query.Leak, fate query.Fate) {
	if fate.Use == query.OrderUnstored {
		return
	}
	origin, e := leak.Origin, leak.Event
	stand := origin.LastLocal()
	found := finding.Finding{Pos: stand.Site.Pos, Misuse: stand.Innermost().Site, Trace: finding.From(origin).Into(e.Steps())}
	found.Cause = fieldCause{finding.Inside[*ast.FuncDecl](s, found.Pos), s.Func, e.Note}
	var subject string
	if _, isCall := s.NodeAt(found.Pos).(*ast.CallExpr); isCall {
		subject = s.CallName(found.Pos) + "'s result"
		if inner := stand.Innermost().Site.Remote; inner != nil {
			found.Cause = remoteCause{s.Func, *inner}
		}
	} else if loop := finding.Inside[*ast.RangeStmt](s, found.Pos); loop != nil {
		subject, found.Node, found.Fix = "this range over "+finding.Text(loop.X), loop, sortKeys(s, loop)
	} else {
		return
	}
	if fate.Request.IsValid() {
		found.Trace = found.Trace.At(fate.Request, "this request can then change the cluster for nothing")
	}
	severity, outcome := grade(fate, e.Note)
	found.Severity, found.Message = severity, fmt.Sprintf("the order of %s is random and shows in %s%s", subject, e.Note, outcome)
	s.Add(found)
}

// grade returns the severity of a list that first shows in sink, and the end of its message.
func grade(fate query.Fate, sink string) (rule.Severity, string) {
	unseen := fate.Use == query.OrderUnseen || fate.Use == query.OrderPassed
	switch use := fate.Use; {
	case use == query.OrderHashed && sink == model.InHash:
		return rule.Warning, ", which then differs for the same input; sort it"
	case use == query.OrderHashed:
		return rule.Warning, " and in a hash, which then differs for the same input; sort it"
	case use == query.OrderCompared:
		return rule.Warning, ", so a comparison finds a change where there is none, and a request follows; sort it"
	case (unseen || use == query.OrderRewritten) && fate.InTemplate:
		return rule.Warning, ", so writing the pod template again can restart the pods; sort it"
	case use == query.OrderRewritten:
		return rule.Warning, ", so writing the same data again can change the object; sort it"
	case use == query.OrderFixed:
		return rule.Note, "; a Pod or Job keeps the order that it is created with, so sort it if this can run again for the same one"
	case unseen && fate.InFixedSpec:
		return rule.Note, "; a Pod or Job keeps the order that it is created with"
	case unseen && fate.InStatusText:
		return rule.Note, ", so the text may list the same facts in another order"
	case use == query.OrderUnseen || unseen && fate.InPodInput:
		return rule.Warning, ", which can then differ each time it is built; sort it"
	case unseen:
		return rule.Note, "; no request or comparison of it is in sight, so sort it if there is one"
	case use == query.OrderUnheard:
		return rule.Note, "; the text may change, but the controller ignores status updates"
	case use == query.OrderStamped:
		return rule.Note, "; that status also gets the current time, so it changes anyway"
	case use == query.OrderIgnored:
		return rule.Note, "; it is written only after a comparison that ignores order"
	case use == query.OrderKept:
		return rule.Note, "; once stored, the order stays"
	}
	return rule.Note, "; this package only creates the object, which keeps that order"
}
