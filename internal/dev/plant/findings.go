package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A place has no column, since planting moves those.
type place struct {
	path string
	line int
}

var position = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)

func (p *place) UnmarshalText(text []byte) (err error) {
	if match := position.FindStringSubmatch(string(text)); match != nil {
		p.path = match[1]
		p.line, err = strconv.Atoi(match[2])
	}
	return err
}

type finding struct {
	analyzer string
	Category string
	Posn     place
	Related  []struct{ Posn place }
}

func (f finding) name() string { return path.Join(f.analyzer, f.Category) }

// repeats ignores the words, which may change though the finding is an old one.
func (f finding) repeats(old finding) bool { return f.name() == old.name() && f.Posn == old.Posn }

// places returns that of the finding, and those of its trace.
func (f finding) places() []place {
	places := []place{f.Posn}
	for _, step := range f.Related {
		places = append(places, step.Posn)
	}
	return places
}

// touches reports whether the finding or its trace lies in the function of the site.
func (f finding) touches(s *site) bool { return slices.ContainsFunc(f.places(), s.function.contains) }

// An outcome is what one run of ctrlvet says.
type outcome struct {
	findings []finding
	// unchecked has the errors by package.
	unchecked map[string]string
}

func runCtrlvet(ctx context.Context, dir string, o *options) (*outcome, error) {
	cmd := exec.CommandContext(ctx, o.ctrlvet, slices.Concat([]string{"-json", "-tags=" + o.tags}, o.flags, o.patterns)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	// A run that fails for some packages still prints the findings of the others.
	printed, runErr := cmd.Output()
	var tree map[string]map[string]json.RawMessage
	if err := json.Unmarshal(printed, &tree); err != nil {
		return nil, fmt.Errorf("%s printed no findings: %w\n%s", o.ctrlvet, cmp.Or(runErr, err), bytes.TrimSpace(stderr.Bytes()))
	}
	result := &outcome{unchecked: map[string]string{}}
	for pkg, analyzers := range tree {
		for analyzer, raw := range analyzers {
			var failure struct{ Error string }
			var findings []finding
			if json.Unmarshal(raw, &failure) == nil {
				result.unchecked[pkg] = failure.Error
			} else if err := json.Unmarshal(raw, &findings); err != nil {
				return nil, fmt.Errorf("findings of %s in %s: %w", analyzer, pkg, err)
			}
			for _, f := range findings {
				f.analyzer = analyzer
				result.findings = append(result.findings, f)
			}
		}
	}
	slices.SortStableFunc(result.findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Posn.path, b.Posn.path), a.Posn.line-b.Posn.line)
	})
	return result, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
