// Package catalog presents the analyzers' own docs: as a list, one by one, and as the reference page.
package catalog

//go:generate go run ./generate ../../../docs/analyzers.md

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

func sortedRules(analyzers []*analysis.Analyzer) []*rule.Rule {
	var rules []*rule.Rule
	for _, analyzer := range analyzers {
		if r := rule.Of(analyzer); r != nil {
			rules = append(rules, r)
		}
	}
	slices.SortFunc(rules, func(a, b *rule.Rule) int { return cmp.Compare(a.Name, b.Name) })
	return rules
}

func state(on bool) string {
	if on {
		return "on"
	}
	return "opt-in"
}

// A row describes a rule or one of its categories.
type row struct {
	name, state string
	severity    rule.Severity
}

func ruleRow(r *rule.Rule) row {
	return row{r.Name, state(r.On(settings.Settings{})), r.SeverityOf("")}
}

func categoryRows(r *rule.Rule) []row {
	var rows []row
	for _, c := range r.Categories {
		rows = append(rows, row{r.Name + "/" + c.Name, state(!c.OptIn), r.SeverityOf(c.Name)})
	}
	return rows
}

func table(rows func(w *tabwriter.Writer)) string {
	var text, trimmed strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	rows(w)
	w.Flush()
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// List returns a table of the analyzers and their categories.
func List(analyzers []*analysis.Analyzer) string {
	return table(func(w *tabwriter.Writer) {
		fmt.Fprintln(w, "NAME\tDEFAULT\tSEVERITY\tREPORTS")
		for _, r := range sortedRules(analyzers) {
			own := ruleRow(r)
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", own.name, own.state, own.severity, r.Summary())
			for _, c := range categoryRows(r) {
				fmt.Fprintf(w, "  %s\t%s\t%s\t\n", c.name, c.state, c.severity)
			}
		}
	})
}

// Explain returns the whole doc of an analyzer.
func Explain(analyzer *analysis.Analyzer) string {
	text := analyzer.Name + ": " + strings.TrimSpace(analyzer.Doc) + "\n"
	if r := rule.Of(analyzer); r != nil {
		rows := categoryRows(r)
		if len(rows) == 0 {
			rows = []row{ruleRow(r)}
		}
		text += "\n" + table(func(w *tabwriter.Writer) {
			fmt.Fprintln(w, "NAME\tDEFAULT\tSEVERITY")
			for _, row := range rows {
				fmt.Fprintf(w, "%s\t%s\t%s\n", row.name, row.state, row.severity)
			}
		})
	}
	return text
}

// ExplainCategory returns what the doc of a rule says of one category, or the whole doc if it has no item for it.
func ExplainCategory(analyzer *analysis.Analyzer, category string) string {
	r, name := rule.Of(analyzer), analyzer.Name+"/"+category
	item := regexp.MustCompile("(?m)^- `" + regexp.QuoteMeta(category) + "`[^:\n]*: (.*(?:\n  .*)*)").FindStringSubmatch(r.Doc)
	if item == nil {
		return Explain(analyzer)
	}
	rows := categoryRows(r)
	own := rows[slices.IndexFunc(rows, func(c row) bool { return c.name == name })]
	return fmt.Sprintf("%s: %s\n\nDefault: %s. Severity: %s.\n\n%s: %s\nctrlvet explain %[5]s has the examples.\n",
		name, strings.ReplaceAll(item[1], "\n  ", "\n"), own.state, own.severity, r.Name, r.Summary())
}
