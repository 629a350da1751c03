package output

import (
	"bufio"
	"fmt"
	"io"
)

// Text prints a line for each finding, and an indented one for each step of its trace.
func Text(w io.Writer, r Report) error {
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		fmt.Fprintf(out, "%s: %s (%s)\n", Escape(Place(r.Dir, f.Pos)), Escape(f.Message), f.Analyzer)
		for _, step := range f.Related {
			fmt.Fprintf(out, "\t%s: %s\n", Escape(Place(r.Dir, step.Pos)), Escape(step.Message))
		}
	}
	return out.Flush()
}
