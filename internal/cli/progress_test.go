package cli

import (
	"strings"
	"testing"
)

func TestProgress(t *testing.T) {
	var out strings.Builder
	p := &progress{out: &out}
	p.update(1, 12) // too early to be seen
	p.show()
	p.update(10, 12)
	p.stop()
	p.show() // the timer may fire after the run

	want := "\rctrlvet: 1 of 12 packages\rctrlvet: 10 of 12 packages\r" + strings.Repeat(" ", 26) + "\r"
	if out.String() != want {
		t.Errorf("got  %q\nwant %q", out.String(), want)
	}
}
