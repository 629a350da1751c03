package output

import (
	"go/token"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// An object is one of SARIF's. They are too many and too shallow for a type each; a test checks the schema.
type object = map[string]any

func text(s string) object { return object{"text": s} }

// Braces in a message would mark a placeholder.
var braces = strings.NewReplacer("{", "{{", "}", "}}")

func message(s string) object { return text(braces.Replace(s)) }

type sarif struct {
	dir     string
	sources textfile.Sources
}

// SARIF prints a SARIF 2.1.0 log.
func SARIF(w io.Writer, r Report) error {
	s := sarif{r.Dir, textfile.Sources{}}
	rules, indexes := []object{}, map[string]int{}
	for i, analyzer := range r.Analyzers {
		rules, indexes[analyzer.Name] = append(rules, sarifRule(analyzer)), i
	}
	results := []object{}
	for _, f := range r.Findings {
		results = append(results, s.result(f, indexes[f.Analyzer]))
	}
	notifications := []object{}
	for _, problem := range r.Problems {
		notifications = append(notifications, object{
			"level":   "error",
			"message": message("could not check " + problem.Package + ": " + problem.Err),
		})
	}
	for _, notice := range r.Notices {
		notifications = append(notifications, object{"level": "warning", "message": message(notice)})
	}
	return encode(w, object{
		"$schema": sarifSchema,
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name":           "ctrlvet",
				"version":        r.Version,
				"informationUri": "https://github.com/ctrlvet/ctrlvet",
				"rules":          rules,
			}},
			"invocations": []object{{"executionSuccessful": r.Complete, "toolExecutionNotifications": notifications}},
			"columnKind":  "utf16CodeUnits",
			"results":     results,
		}},
	})
}

func sarifRule(analyzer *analysis.Analyzer) object {
	doc := strings.TrimSpace(analyzer.Doc)
	summary, _, _ := strings.Cut(doc, "\n")
	severity := rule.Warning
	if r := rule.Of(analyzer); r != nil {
		severity = r.SeverityOf("")
	}
	descriptor := object{
		"id":                   analyzer.Name,
		"shortDescription":     text(summary),
		"fullDescription":      text(summary),
		"help":                 object{"text": doc, "markdown": doc},
		"defaultConfiguration": object{"level": severity},
	}
	if analyzer.URL != "" {
		descriptor["helpUri"] = analyzer.URL
	}
	return descriptor
}

func (s sarif) result(f Finding, ruleIndex int) object {
	result := object{
		"ruleId":              f.Analyzer,
		"ruleIndex":           ruleIndex,
		"level":               f.Severity,
		"message":             message(f.Message),
		"locations":           []object{s.location(f.Pos, f.End)},
		"partialFingerprints": object{"ctrlvet/v1": f.Fingerprint},
	}
	if f.Category != "" {
		result["properties"] = object{"category": f.Category}
	}
	if len(f.Related) > 0 {
		var flow, related []object
		for i, step := range f.Related {
			flow = append(flow, object{"location": s.step(step)})
			location := s.step(step)
			location["id"] = i + 1
			related = append(related, location)
		}
		flow = append(flow, object{"location": s.step(driver.Related{Pos: f.Pos, End: f.End, Message: f.Message})})
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": flow}}}}
		result["relatedLocations"] = related
	}
	var fixes []object
	for _, fix := range f.Fixes {
		if len(fix.Edits) > 0 {
			fixes = append(fixes, s.fix(fix))
		}
	}
	if len(fixes) > 0 {
		result["fixes"] = fixes
	}
	return result
}

func (s sarif) step(step driver.Related) object {
	location := s.location(step.Pos, step.End)
	location["message"] = message(step.Message)
	return location
}

func (s sarif) fix(fix driver.Fix) object {
	var files []string
	replacements := map[string][]object{}
	for _, edit := range fix.Edits {
		if replacements[edit.File] == nil {
			files = append(files, edit.File)
		}
		replacements[edit.File] = append(replacements[edit.File], object{
			"deletedRegion":   s.region(s.position(edit.File, edit.Start), s.position(edit.File, edit.End)),
			"insertedContent": text(edit.New),
		})
	}
	var changes []object
	for _, file := range files {
		changes = append(changes, object{"artifactLocation": s.artifact(file), "replacements": replacements[file]})
	}
	return object{"description": message(fix.Message), "artifactChanges": changes}
}

func (s sarif) location(pos, end token.Position) object {
	if !pos.IsValid() {
		return object{}
	}
	return object{"physicalLocation": object{"artifactLocation": s.artifact(pos.Filename), "region": s.region(pos, end)}}
}

func (s sarif) artifact(file string) object {
	path := filepath.ToSlash(Relative(s.dir, file))
	if filepath.IsAbs(path) {
		return object{"uri": (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()}
	}
	return object{"uri": (&url.URL{Path: path}).String(), "uriBaseId": "%SRCROOT%"}
}

func (s sarif) region(pos, end token.Position) object {
	region := object{"startLine": pos.Line}
	if pos.Column > 0 && end.Column > 0 {
		region["startColumn"], region["endLine"], region["endColumn"] = s.column(pos), end.Line, s.column(end)
	}
	return region
}

// column converts from bytes to UTF-16 code units.
func (s sarif) column(pos token.Position) int {
	line := s.sources.Line(pos.Filename, pos.Line)
	before := strings.TrimPrefix(line[:min(pos.Column-1, len(line))], textfile.BOM)
	return 1 + len(utf16.Encode([]rune(before)))
}

func (s sarif) position(file string, offset int) token.Position {
	pos := token.Position{Filename: file, Line: 1}
	for _, line := range s.sources.Lines(file) {
		if offset < len(line) || !strings.HasSuffix(line, "\n") {
			break
		}
		offset -= len(line)
		pos.Line++
	}
	pos.Column = offset + 1
	return pos
}
