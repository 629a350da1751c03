package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

// A Run is the JSON output of ctrlvet or of any other go/analysis driver.
type Run struct {
	Findings []Finding
	// Unchecked are the packages with an error.
	Unchecked []string
}

var (
	// go vet -json puts such a line before the object of each package.
	packageHeading = regexp.MustCompile(`(?m)^#.*$`)
	position       = regexp.MustCompile(`([^/\\]*?):(\d+)(?::(\d+))?$`)
)

// Read parses a file of one or more JSON trees.
func Read(name string) (*Run, error) {
	data, err := textfile.Read(name)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s is empty; the run that wrote it has failed", name)
	}
	run := &Run{}
	decoder := json.NewDecoder(bytes.NewReader(packageHeading.ReplaceAll(data, nil)))
	for {
		var tree map[string]map[string]json.RawMessage
		err := decoder.Decode(&tree)
		if errors.Is(err, io.EOF) {
			break
		}
		if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch || err == nil && tree == nil {
			err = errors.New("want an object of packages, each an object of analyzers")
		}
		for pkg, analyzers := range tree {
			for analyzer, result := range analyzers {
				err = cmp.Or(err, run.add(pkg, analyzer, result))
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s is not the output of -json: %w", name, err)
		}
	}
	// A package and its test variant have the same findings.
	slices.SortFunc(run.Findings, compareFindings)
	run.Findings = slices.Compact(run.Findings)
	slices.Sort(run.Unchecked)
	run.Unchecked = slices.Compact(run.Unchecked)
	return run, nil
}

func (r *Run) add(pkg, analyzer string, result json.RawMessage) error {
	pkg, _, _ = strings.Cut(pkg, " ")
	var failure struct{ Error string }
	if json.Unmarshal(result, &failure) == nil && failure.Error != "" {
		r.Unchecked = append(r.Unchecked, pkg)
		return nil
	}
	var diagnostics []struct{ Category, Posn, Message string }
	if json.Unmarshal(result, &diagnostics) != nil {
		return fmt.Errorf("%s of %s is no list of findings", analyzer, pkg)
	}
	for _, d := range diagnostics {
		f := Finding{Package: pkg, Analyzer: analyzer, Category: d.Category, Message: d.Message}
		if match := position.FindStringSubmatch(d.Posn); match != nil {
			f.File = match[1]
			f.Line, _ = strconv.Atoi(match[2])
			f.Column, _ = strconv.Atoi(match[3]) // 0 if there is none
		}
		r.Findings = append(r.Findings, f)
	}
	return nil
}
