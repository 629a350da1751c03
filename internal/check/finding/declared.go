package finding

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// A Declared is a finding that rests on no execution, and may lie outside any function.
type Declared struct {
	Node              ast.Node
	Category, Message string
	// Severity is that of the category, if empty.
	Severity rule.Severity
	// Origin, if it is valid and elsewhere, is related information with the text Because.
	Origin  token.Pos
	Because string
}

// Report reports a finding at once.
func Report(pass *analysis.Pass, f Declared) {
	at := (&Set{Pass: pass}).span(Finding{Node: f.Node})
	d := analysis.Diagnostic{Pos: at.pos, End: at.end, Category: f.Category, Message: f.Message}
	if f.Origin.IsValid() && (f.Origin < f.Node.Pos() || f.Origin >= f.Node.End()) {
		d.Related = []analysis.RelatedInformation{{Pos: f.Origin, Message: f.Because}}
	}
	rule.Report(pass, rule.Diagnostic{Diagnostic: d, Severity: f.Severity})
}
