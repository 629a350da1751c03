package catalog

import (
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const introduction = "<!-- Generated from the analyzers' docs by `go generate ./internal/cli/catalog`. DO NOT EDIT. -->\n\n" +
	"# Analyzers\n\n" +
	"`ctrlvet list` and `ctrlvet explain NAME` print the same text. The [severity](usage.md#output) is the usual one; the\n" +
	"evidence can give a finding another. [Configuration](configuration.md) says how to switch analyzers and categories on and off.\n\n"

// Page returns docs/analyzers.md.
func Page(analyzers []*analysis.Analyzer) string {
	var page strings.Builder
	rules := sortedRules(analyzers)
	page.WriteString(introduction + "| Analyzer | Default | Severity | Reports |\n|---|---|---|---|\n")
	for _, r := range rules {
		own := ruleRow(r)
		fmt.Fprintf(&page, "| [%s](#%[1]s) | %s | %s | %s |\n", own.name, own.state, own.severity, strings.ReplaceAll(r.Summary(), "|", `\|`))
	}
	for _, r := range rules {
		summary := strings.TrimSuffix(r.Summary(), ".")
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n", r.Name, strings.ToUpper(summary[:1])+summary[1:])
		if rows := categoryRows(r); len(rows) > 0 {
			page.WriteString("\n| Category | Default | Severity |\n|---|---|---|\n")
			for _, c := range rows {
				fmt.Fprintf(&page, "| `%s` | %s | %s |\n", c.name, c.state, c.severity)
			}
		}
		if _, body, ok := strings.Cut(strings.TrimSpace(r.Doc), "\n"); ok {
			page.WriteString("\n" + demoteHeadings(strings.TrimSpace(body)) + "\n")
		}
	}
	return page.String()
}

func demoteHeadings(markdown string) string {
	var demoted strings.Builder
	inCode := false
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
		}
		if !inCode && strings.HasPrefix(line, "##") {
			demoted.WriteByte('#')
		}
		demoted.WriteString(line)
	}
	return demoted.String()
}
