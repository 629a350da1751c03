package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/cli"
)

// toyMain is the command with analyzers that report what comments ask for, so that scripts can have
// findings and fixes that no real analyzer should produce:
//
//	// ANALYZER[/CATEGORY]: "message" ["old" "new"]...
//
// The finding spans the code on the comment's line. Each pair is an edit of the fix: it replaces the
// first "old" on that line, or else in the file, or with a leading "+" inserts after it.
// A finding is fixed once the first "old" is gone from its line. The message "quiet" makes it a note.
// On a line that ends in "= hang", the analyzer makes the file "hanging" and never returns.
func toyMain() {
	os.Exit(cli.Main(os.Args[1:], []*analysis.Analyzer{
		directive.Analyzer,
		rule.New(rule.Rule{Name: "skipped", Doc: "a function that was not checked", Run: runToy}),
		rule.New(rule.Rule{Name: "plain", Doc: "has no categories", Severity: rule.Error, Run: runToy}),
		rule.New(rule.Rule{
			Name: "toy", Doc: "has categories\n\nProse.\n", Severity: rule.Error, Run: runToy,
			Categories: []rule.Category{{Name: "loud"}, {Name: "mild", Severity: rule.Warning}, {Name: "picky", OptIn: true}},
		}),
	}, "v1.2.3"))
}

var (
	quoted  = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	request = regexp.MustCompile(`(\w+)(?:/(\w+))?:((?: ` + quoted.String() + `)+)`)
)

func runToy(pass *analysis.Pass) {
	for _, file := range pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				for _, match := range request.FindAllStringSubmatch(comment.Text, -1) {
					if match[1] == pass.Analyzer.Name {
						reportToy(pass, comment, match[2], match[3])
					}
				}
			}
		}
	}
}

func reportToy(pass *analysis.Pass, comment *ast.Comment, category, arguments string) {
	file := pass.Fset.File(comment.Pos())
	content, err := os.ReadFile(file.Name())
	if err != nil {
		panic(err)
	}
	source := string(content)
	lineStart := file.Offset(file.LineStart(file.PositionFor(comment.Pos(), false).Line))
	line := source[lineStart:file.Offset(comment.Pos())]
	code := strings.TrimSpace(line)
	start := file.Pos(lineStart + strings.Index(line, code))

	if strings.HasSuffix(code, "= hang") && os.WriteFile("hanging", nil, 0o666) == nil {
		time.Sleep(time.Hour)
	}
	var words []string
	for _, word := range quoted.FindAllString(arguments, -1) {
		word, _ = strconv.Unquote(word)
		words = append(words, word)
	}
	if len(words) > 1 && !strings.Contains(code, words[1]) {
		return
	}
	message := strings.NewReplacer(
		"$MODEL", fmt.Sprint(settings.Current().Model),
		"$PICKY", fmt.Sprint(rule.Enabled(pass, "picky")),
	).Replace(words[0])
	finding := analysis.Diagnostic{
		Pos: start, End: start + token.Pos(len(code)), Category: category, Message: message,
	}
	if strings.HasPrefix(message, "traced") {
		finding.Related = []analysis.RelatedInformation{{Pos: file.LineStart(1), Message: "origin of " + message}}
	}

	fix := analysis.SuggestedFix{Message: "toy fix"}
	for words = words[1:]; len(words) >= 2; words = words[2:] {
		old, inserts := strings.CutPrefix(words[0], "+")
		offset := strings.Index(source, old)
		if i := strings.Index(line, old); i >= 0 {
			offset = lineStart + i
		}
		edit := analysis.TextEdit{Pos: file.Pos(offset), End: file.Pos(offset + len(old)), NewText: []byte(words[1])}
		if inserts {
			edit.Pos = edit.End
		}
		fix.TextEdits = append(fix.TextEdits, edit)
	}
	if len(fix.TextEdits) > 0 {
		finding.SuggestedFixes = []analysis.SuggestedFix{fix}
	}
	if message == "quiet" {
		rule.Report(pass, rule.Diagnostic{Diagnostic: finding, Severity: rule.Note})
		return
	}
	pass.Report(finding)
}
