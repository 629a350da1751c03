package output

import (
	"bufio"
	"fmt"
	"go/token"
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
	blue   = "1;34"
	cyan   = "36"
)

type terminal struct {
	*bufio.Writer
	colour  bool
	dir     string
	sources textfile.Sources
	// indent starts each line.
	indent string
}

// A Style says how Terminal shows findings.
type Style struct {
	Colour bool
	// Notes shows each note in full, and not a line for each category.
	Notes bool
}

// Terminal prints findings for a person: the most severe first, each with its source line and
// under its cause, and then a count for each analyzer.
func Terminal(w io.Writer, r Report, style Style) error {
	t := terminal{Writer: bufio.NewWriter(w), colour: style.Colour, dir: r.Dir, sources: textfile.Sources{}}
	var shown []Finding
	folded := map[string][]Finding{}
	for _, f := range r.Findings {
		if f.Severity == rule.Note && !style.Notes && f.Analyzer != rule.Skipped {
			folded[f.name()] = append(folded[f.name()], f)
		} else {
			shown = append(shown, f)
		}
	}
	for _, c := range byCause(shown) {
		t.cause(c)
	}
	t.notes(folded)
	t.summary(r)
	return t.Flush()
}

var severityStyles = map[rule.Severity]string{rule.Error: red, rule.Warning: yellow, rule.Note: blue}

// paint is the only way in which text from the source reaches the terminal.
func (t terminal) paint(style, text string) string {
	if !t.colour || style == "" {
		return Escape(text)
	}
	return "\x1b[" + style + "m" + Escape(text) + "\x1b[0m"
}

func (t terminal) line(words ...string) { fmt.Fprintln(t, t.indent+strings.Join(words, " ")) }

func (t terminal) heading(pos token.Position, severity rule.Severity, message, name string) {
	t.line(t.paint(bold, Place(t.dir, pos)+":"), t.paint(severityStyles[severity], string(severity)+":"), t.paint("", message), t.paint(faint, "("+name+")"))
}

func (t terminal) cause(c *cause) {
	if len(c.findings) > 1 {
		t.heading(c.misuse, c.severity, fmt.Sprintf("one cause of %d findings; a directive on this line covers them all", len(c.findings)), c.findings[0].Analyzer)
		t.indent = "    "
		t.source(c.misuse, c.misuse, severityStyles[c.severity])
	}
	for _, f := range c.findings {
		t.finding(f)
	}
	fmt.Fprintln(t)
}

func (t terminal) finding(f Finding) {
	t.heading(f.Pos, f.Severity, f.Message, f.name())
	t.indent += "    "
	t.source(f.Pos, f.End, severityStyles[f.Severity])
	for _, step := range f.Related {
		t.line(t.paint(cyan, Place(t.dir, step.Pos)+":"), t.paint("", step.Message))
	}
	if len(f.Fixes) > 0 {
		t.line(t.paint(green, "fix:"), t.paint("", f.Fixes[0].Message))
	}
}

func (t terminal) notes(folded map[string][]Finding) {
	for _, name := range slices.Sorted(maps.Keys(folded)) {
		files := map[string]bool{}
		for _, f := range folded[name] {
			files[f.Pos.Filename] = true
		}
		t.line(t.paint(blue, "note:"), Count(len(folded[name]), "finding", "findings"), "of", name, "in", Count(len(files), "file", "files"), t.paint(faint, "(unfold with -notes)"))
	}
	if len(folded) > 0 {
		fmt.Fprintln(t)
	}
}

func (t terminal) source(from, to token.Position, style string) {
	line := t.sources.Line(from.Filename, from.Line)
	if line == "" {
		return
	}
	start := min(max(from.Column-1, 0), len(line))
	end := len(line)
	if to.Line == from.Line {
		end = min(max(to.Column-1, start), len(line))
	}
	shown := func(text string) string { return Escape(strings.ReplaceAll(text, "\t", "    ")) }
	indent := uniseg.StringWidth(shown(line[:start]))
	width := max(uniseg.StringWidth(shown(line[start:end])), 1)
	number := strconv.Itoa(from.Line)
	t.line(t.paint(faint, number+" |"), shown(line))
	t.line(t.paint(faint, strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", indent)+t.paint(style, strings.Repeat("^", width)))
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
	if r.Alone > 0 {
		total += "; " + AloneNotice(r.Alone)
	}
	if !r.Complete {
		total, style = total+"; some code could not be checked", red
	}
	fmt.Fprintln(t, t.paint(style, total))
	for _, analyzer := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(t, "    %-*s %d\n", width, analyzer, counts[analyzer])
	}
}
