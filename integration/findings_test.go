package integration

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A finding is what all drivers must agree on.
type finding struct {
	file     string
	line     int
	analyzer string
}

type findings []finding

func (fs findings) String() string {
	var lines []string
	for _, f := range fs {
		lines = append(lines, fmt.Sprintf("\t%s:%d: %s\n", f.file, f.line, f.analyzer))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (fs findings) expect(t *testing.T, when string, want findings) {
	t.Helper()
	if fs.String() != want.String() {
		t.Errorf("%s, the findings are:\n%swant:\n%s", when, fs, want)
	}
}

func (fs findings) without(drop func(finding) bool) findings {
	return slices.DeleteFunc(slices.Clone(fs), drop)
}

func by(analyzer string) func(finding) bool {
	return func(f finding) bool { return f.analyzer == analyzer }
}

func in(file string) func(finding) bool {
	return func(f finding) bool { return f.file == file }
}

func is(unwanted ...finding) func(finding) bool {
	return func(f finding) bool { return slices.Contains(unwanted, f) }
}

func (p *project) finding(file string, line int, analyzer string) finding {
	return finding{strings.TrimPrefix(filepath.ToSlash(file), filepath.ToSlash(p.dir)+"/"), line, analyzer}
}

func (p *project) cli(flags ...string) findings {
	p.t.Helper()
	args := slices.Concat([]string{"-json"}, flags, []string{"./..."})
	return p.parseTrees(p.run(program("ctrlvet"), args...).expect(p.t, 0).stdout)
}

func (p *project) vet(flags ...string) findings {
	p.t.Helper()
	args := slices.Concat([]string{"vet", "-vettool=" + program("ctrlvet"), "-json"}, flags, []string{"./..."})
	return p.parseTrees(p.run("go", args...).expect(p.t, 0).stdout)
}

var position = regexp.MustCompile(`^(.*):(\d+):\d+$`)

// parseTrees reads the JSON of go/analysis drivers. go vet prints a tree for each package.
func (p *project) parseTrees(output string) findings {
	p.t.Helper()
	var found findings
	for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
		var tree map[string]map[string][]struct{ Posn string }
		if err := decoder.Decode(&tree); err != nil {
			p.t.Fatalf("%v in:\n%s", err, output)
		}
		for _, analyzers := range tree {
			for analyzer, diagnostics := range analyzers {
				for _, diagnostic := range diagnostics {
					match := position.FindStringSubmatch(diagnostic.Posn)
					if match == nil {
						p.t.Fatalf("bad position %q", diagnostic.Posn)
					}
					line, err := strconv.Atoi(match[2])
					check(p.t, err)
					found = append(found, p.finding(match[1], line, analyzer))
				}
			}
		}
	}
	return found
}

func (p *project) runGolangci(flags ...string) result {
	p.t.Helper()
	args := []string{"run", "--default=none", "--allow-parallel-runners", "--show-stats=false"}
	return p.run(program("golangci-lint-ctrlvet"), append(args, flags...)...)
}

func (p *project) golangci(flags ...string) findings {
	p.t.Helper()
	r := p.runGolangci(append(flags, "--output.json.path=stdout", "--issues-exit-code=0")...).expect(p.t, 0)
	if r.stderr != "" {
		p.t.Errorf("golangci-lint warns:\n%s", r.stderr)
	}
	var report struct {
		Issues []struct {
			FromLinter, Text string
			Pos              struct {
				Filename string
				Line     int
			}
		}
	}
	check(p.t, json.Unmarshal([]byte(r.stdout), &report))
	var found findings
	for _, issue := range report.Issues {
		analyzer := issue.FromLinter
		if analyzer == "ctrlvet" {
			analyzer, _, _ = strings.Cut(issue.Text, ":")
		}
		found = append(found, p.finding(issue.Pos.Filename, issue.Pos.Line, analyzer))
	}
	return found
}

func (p *project) gopls() findings {
	p.t.Helper()
	e := p.startEditor(nil)
	defer e.quit()
	for _, file := range p.goFiles() {
		e.open(file)
	}
	return e.findings()
}
