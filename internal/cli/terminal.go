package cli

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func wantsColour() bool {
	// The old Windows console prints escape sequences as text.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == ""
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole
}

// quietFor keeps the progress line out of short runs.
const quietFor = time.Second

// A progress is a line on a terminal that counts packages.
type progress struct {
	mu      sync.Mutex
	timer   *time.Timer
	line    string
	visible bool
	stopped bool
	width   int
}

func startProgress() *progress {
	p := &progress{line: "ctrlvet: loading packages"}
	if isTerminal(os.Stderr) {
		p.timer = time.AfterFunc(quietFor, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.visible = !p.stopped
			p.draw()
		})
	}
	return p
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
		fmt.Fprintf(os.Stderr, "\r%-*s", p.width, p.line)
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.visible {
		fmt.Fprint(os.Stderr, "\r"+strings.Repeat(" ", p.width)+"\r")
	}
	p.visible, p.stopped = false, true
}
