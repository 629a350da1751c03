package rule

import (
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
)

// A Diagnostic has what [analysis.Diagnostic] has no field for.
type Diagnostic struct {
	analysis.Diagnostic
	// Severity is that of the category, if empty.
	Severity Severity
	// Misuse is where the harm is done, if that is in a function that the finding's place calls.
	Misuse token.Pos
	// Claim is set in a category that is Claimed. Only a driver that listens hears of it, and must have it judged.
	Claim *claim.Claim
}

// These are keys of ResultOf, which is the one part of a pass that can be extended.
var filterKey, listenerKey = new(analysis.Analyzer), new(analysis.Analyzer)

// Listen has the pass report to a driver that takes a whole Diagnostic, and remarks too.
// Other drivers learn of the severity from the message.
func Listen(pass *analysis.Pass, listener func(Diagnostic)) { pass.ResultOf[listenerKey] = listener }

func filterOf(pass *analysis.Pass) *filter { return pass.ResultOf[filterKey].(*filter) }

// Report is pass.Report for a whole Diagnostic, in the Run of a rule.
func Report(pass *analysis.Pass, d Diagnostic) { filterOf(pass).report(d) }

// Excused reports whether a directive at the misuse of d covers it, which then counts as used.
// If the misuse is in another package, remote are the directives there, and place finds a line of their file.
func Excused(pass *analysis.Pass, d Diagnostic, remote suppress.Cover, place func(line int) token.Pos) bool {
	return filterOf(pass).excuses(d, remote, place)
}

// Share says that findings in other packages may have their misuse at the positions.
func Share(pass *analysis.Pass, misuses []token.Pos) { filterOf(pass).shared = misuses }

// Remarks are diagnostics about the run, for a driver that listens. These are their categories.
const (
	// UsedDirective withdraws the report of an unused directive that has the same message and stands at Misuse.
	UsedDirective = "used-directive"
	// Alone stands on a function that was checked with its callees unknown.
	Alone = "alone"
	// Dismissed stands where a claim has not held, and says why. The driver makes it.
	Dismissed = "dismissed"
)

// IsRemark reports whether diagnostics in the category are no findings.
func IsRemark(category string) bool {
	return category == UsedDirective || category == Alone || category == Dismissed
}
