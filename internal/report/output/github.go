package output

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub prints workflow commands, which GitHub Actions shows as annotations.
func GitHub(w io.Writer, r Report) error {
	out := bufio.NewWriter(w)
	annotate := func(level, properties, title, message string) {
		fmt.Fprintf(out, "::%s %stitle=%s::%s\n", level, properties, property(title), Escape(messageEscapes.Replace(message)))
	}
	for _, f := range r.Findings {
		place := fmt.Sprintf("file=%s,line=%d,", property(filepath.ToSlash(Relative(r.Dir, f.Pos.Filename))), f.Pos.Line)
		// GitHub takes columns only for an annotation within one line.
		if f.End.Line > f.Pos.Line {
			place += fmt.Sprintf("endLine=%d,", f.End.Line)
		} else if f.Pos.Column > 0 {
			place += fmt.Sprintf("col=%d,endColumn=%d,", f.Pos.Column, max(f.Pos.Column, f.End.Column))
		}
		// The job's log shows only the message.
		lines := []string{Place(r.Dir, f.Pos) + ": " + f.Message + " (" + f.Analyzer + ")"}
		for _, step := range f.Related {
			lines = append(lines, Place(r.Dir, step.Pos)+": "+step.Message)
		}
		level := string(f.Severity)
		if f.Severity == rule.Note {
			level = "notice"
		}
		annotate(level, place, "ctrlvet "+f.name(), strings.Join(lines, "\n"))
	}
	for _, problem := range r.Problems {
		annotate("error", "", "ctrlvet could not check "+problem.Package, "could not check "+problem.Package+": "+problem.Err)
	}
	for _, notice := range r.Notices {
		annotate("warning", "", "ctrlvet", notice)
	}
	return out.Flush()
}

func property(text string) string { return Escape(propertyEscapes.Replace(text)) }
