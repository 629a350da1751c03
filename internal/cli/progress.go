package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// quietFor keeps the progress line out of short runs.
const quietFor = time.Second

// A progress is a line on a terminal that counts packages.
type progress struct {
	mu               sync.Mutex
	out              io.Writer
	line             string
	width            int
	visible, stopped bool
}

func startProgress() *progress {
	p := &progress{out: os.Stderr, line: "ctrlvet: loading packages"}
	if isTerminal(os.Stderr) {
		time.AfterFunc(quietFor, p.show)
	}
	return p
}

func (p *progress) show() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.visible = !p.stopped
	p.draw()
}

func (p *progress) update(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line = fmt.Sprintf("ctrlvet: %d of %d packages", done, total)
	p.draw()
}

func (p *progress) draw() {
	if p.visible {
		p.width = max(p.width, len(p.line))
		fmt.Fprintf(p.out, "\r%-*s", p.width, p.line)
	}
}

// stop erases the line.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.out, "\r"+strings.Repeat(" ", p.width)+"\r")
	}
	p.visible, p.stopped = false, true
}
