package rule

import (
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
)

// staticcheck names all SA checks at once.
const staticcheck = "staticcheck"

// isStaticcheck goes by the form of a name, since not every host links the checks.
func isStaticcheck(name string) bool {
	number, ok := strings.CutPrefix(name, "SA")
	return ok && len(number) == 4 && strings.Trim(number, "0123456789") == ""
}

// Staticcheck returns those of the SA checks that s enables, with their findings filtered like a rule's.
func Staticcheck(s settings.Settings, checks []*analysis.Analyzer) []*analysis.Analyzer {
	var enabled []*analysis.Analyzer
	for _, check := range checks {
		r := &Rule{Name: check.Name}
		if !r.On(s) {
			continue
		}
		filtered := *check
		filtered.Run = func(pass *analysis.Pass) (any, error) {
			if !owncode.Is(pass) {
				// The check may still have facts to export.
				silent := *pass
				silent.Report = func(analysis.Diagnostic) {}
				return check.Run(&silent)
			}
			filter := newFilter(r, pass, s)
			result, err := check.Run(filter.wrappedPass())
			filter.reportUnused()
			return result, err
		}
		enabled = append(enabled, &filtered)
	}
	return enabled
}
