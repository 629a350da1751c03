package output

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
	cyan   = "36"
)

type terminal struct {
	*bufio.Writer
	colour  bool
	dir     string
	sources textfile.Sources
}

// Terminal prints findings for a person: each with its source line, and a count for each analyzer.
func Terminal(w io.Writer, r Report, colour bool) error {
	t := terminal{bufio.NewWriter(w), colour, r.Dir, textfile.Sources{}}
	for _, f := range r.Findings {
		t.finding(f)
	}
	t.summary(r)
	return t.Flush()
}

// paint is the only way in which text from the source reaches the terminal.
func (t terminal) paint(style, text string) string {
	if !t.colour || style == "" {
		return Escape(text)
	}
	return "\x1b[" + style + "m" + Escape(text) + "\x1b[0m"
}

func (t terminal) finding(f Finding) {
	style := yellow
	if f.Severity == rule.Error {
		style = red
	}
	fmt.Fprintf(t, "%s %s %s %s\n", t.paint(bold, Place(t.dir, f.Pos)+":"), t.paint(style, string(f.Severity)+":"),
		t.paint("", f.Message), t.paint(faint, "("+f.name()+")"))
	t.source(f, style)
	for _, step := range f.Related {
		fmt.Fprintf(t, "    %s %s\n", t.paint(cyan, Place(t.dir, step.Pos)+":"), t.paint("", step.Message))
	}
	if len(f.Fixes) > 0 {
		fmt.Fprintf(t, "    %s %s\n", t.paint(green, "fix:"), t.paint("", f.Fixes[0].Message))
	}
	fmt.Fprintln(t)
}

func (t terminal) source(f Finding, style string) {
	line := t.sources.Line(f.Pos.Filename, f.Pos.Line)
	if line == "" {
		return
	}
	start := min(max(f.Pos.Column-1, 0), len(line))
	end := len(line)
	if f.End.Line == f.Pos.Line {
		end = min(max(f.End.Column-1, start), len(line))
	}
	shown := func(text string) string { return Escape(strings.ReplaceAll(text, "\t", "    ")) }
	indent := uniseg.StringWidth(shown(line[:start]))
	width := max(uniseg.StringWidth(shown(line[start:end])), 1)
	number := strconv.Itoa(f.Pos.Line)
	fmt.Fprintf(t, "    %s %s\n", t.paint(faint, number+" |"), shown(line))
	fmt.Fprintf(t, "    %s %s%s\n", t.paint(faint, strings.Repeat(" ", len(number))+" |"),
		strings.Repeat(" ", indent), t.paint(style, strings.Repeat("^", width)))
}

func (t terminal) summary(r Report) {
	counts, fixable, width := map[string]int{}, 0, 0
	for _, f := range r.Findings {
		counts[f.Analyzer]++
		width = max(width, len(f.Analyzer))
		if len(f.Fixes) > 0 {
			fixable++
		}
	}
	total, style := Count(len(r.Findings), "finding", "findings"), bold
	if len(r.Findings) == 0 {
		total = "No findings"
	}
	total += " in " + Count(r.Packages, "package", "packages")
	if fixable > 0 {
		total += fmt.Sprintf("; -fix can repair %d", fixable)
	}
	if !r.Complete {
		total, style = total+"; some code could not be checked", red
	}
	fmt.Fprintln(t, t.paint(style, total))
	for _, analyzer := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(t, "    %-*s %d\n", width, analyzer, counts[analyzer])
	}
}
