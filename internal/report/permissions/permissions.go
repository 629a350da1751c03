// Package permissions prints what programs need of the API server.
package permissions

import (
	"bytes"
	"fmt"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/ctrlvet/ctrlvet/internal/program"
	"github.com/ctrlvet/ctrlvet/internal/program/checks"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

func place(dir string, at token.Position) string {
	return output.Escape(fmt.Sprintf("%s:%d", output.Relative(dir, at.Filename), at.Line))
}

// caveat says how far the needs can be trusted.
func caveat(d program.Description) string {
	unknown := 0
	for _, u := range d.Unresolved {
		if u.Cause != wiring.OtherCluster {
			unknown++
		}
	}
	if unknown > 0 {
		return fmt.Sprintf("The needs are incomplete: %d of %d calls could not be resolved, and calls inside libraries are not seen.", unknown, d.Requests)
	}
	return fmt.Sprintf("All %d calls in sight were resolved. Calls inside libraries are not seen.", d.Requests)
}

// Text prints each program's needs, its unresolved calls and its unused grants. Paths are relative to dir.
func Text(w io.Writer, programs []program.Description, dir string) error {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, d := range programs {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintf(table, "%s\n%s\n", d.Main, caveat(d))
		for _, install := range d.Installs {
			fmt.Fprintf(table, "Installed by %s\n", output.Escape(output.Relative(dir, install)))
		}
		fmt.Fprintln(table, "\nNeeds:")
		for _, p := range d.Permissions {
			what := p.What
			if p.Missing {
				what += " (MISSING)"
			} else if p.Perhaps {
				what += " (perhaps)"
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", output.Escape(checks.Qualified(p.Group, p.Resource)), p.Verb, place(dir, p.At), what)
		}
		if len(d.Unresolved) > 0 {
			fmt.Fprintln(table, "\nNot resolved:")
		}
		for _, u := range d.Unresolved {
			fmt.Fprintf(table, "  %s\t%s\n", place(dir, u.At.Pos), u.Cause)
		}
		if len(d.Unused) > 0 {
			fmt.Fprintln(table, "\nGranted, and used by no call in sight (libraries, operands' roles and admission may need them):")
		}
		for _, u := range d.Unused {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", output.Escape(checks.Qualified(u.Group, u.Resource)), output.Escape(strings.Join(u.Verbs, ", ")),
				place(dir, token.Position{Filename: u.At.File, Line: u.At.Line}))
		}
	}
	table.Flush()
	_, err := w.Write(text.Bytes())
	return err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// YAML prints the least ClusterRole of each program.
func YAML(w io.Writer, programs []program.Description, _ string) error {
	var text bytes.Buffer
	for _, d := range programs {
		var rules []rbacv1.PolicyRule
		for _, p := range d.Permissions {
			if last := len(rules) - 1; last >= 0 && rules[last].APIGroups[0] == p.Group && rules[last].Resources[0] == p.Resource {
				rules[last].Verbs = append(rules[last].Verbs, p.Verb)
			} else {
				rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{p.Group}, Resources: []string{p.Resource}, Verbs: []string{p.Verb}})
			}
		}
		role, err := yaml.Marshal(map[string]any{
			"apiVersion": rbacv1.SchemeGroupVersion.String(), "kind": "ClusterRole",
			"metadata": map[string]string{"name": roleName(d.Main, programs)}, "rules": rules,
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "---\n# %s\n# %s\n%s", d.Main, caveat(d), role)
	}
	_, err := w.Write(text.Bytes())
	return err
}

// roleName takes the last element of the path, or all of it where that would be ambiguous.
func roleName(main string, programs []program.Description) string {
	short := func(main string) string { return path.Base(strings.TrimSuffix(main, "/cmd")) }
	name := short(main)
	if slices.ContainsFunc(programs, func(d program.Description) bool { return d.Main != main && short(d.Main) == name }) {
		name = main
	}
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
}
