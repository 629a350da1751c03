// Package suppress reads //ctrlvet:ignore directives, and tells which files are the user's to change.
package suppress

import (
	"errors"
	"go/ast"
	"go/token"
	"regexp"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
)

// A Directive is a comment that is, or was meant to be, an ignore directive.
type Directive struct {
	Comment *ast.Comment
	// Names are analyzers or "analyzer/category", as written.
	Names []string
	// Err says what is malformed. Such a directive covers nothing.
	Err error

	from, to token.Pos
}

// Covers reports whether the directive applies to a finding at pos.
func (d *Directive) Covers(pos token.Pos) bool { return d.Err == nil && d.from <= pos && pos <= d.to }

// HasDirectives is a cheap test of whether Directives would return any.
func HasDirectives(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if parse(comment) != nil {
				return true
			}
		}
	}
	return false
}

// Directives returns those of the file, in order.
func Directives(fset *token.FileSet, file *ast.File) []*Directive {
	var directives []*Directive
	var lines *layout
	for _, group := range file.Comments {
		for _, comment := range group.List {
			directive := parse(comment)
			if directive == nil {
				continue
			}
			if lines == nil {
				lines = newLayout(fset, file)
			}
			directive.from, directive.to = lines.scope(group, comment)
			directives = append(directives, directive)
		}
	}
	return directives
}

const (
	prefix = "//ctrlvet:"
	usage  = "write //ctrlvet:ignore ANALYZER reason"
)

var (
	nearMiss = regexp.MustCompile(`^/[/*]\s*ctrlvet:\s*ignore\b`)
	nameList = regexp.MustCompile(`^[^\s,]*(\s*,\s*[^\s,]+)*`)
	// A line has room for one // comment, which another linter's directive may have begun.
	otherLinter = regexp.MustCompile(`^//\s*(nolint\b|#nosec\b|lint:)`)
)

// parse returns nil for an ordinary comment.
func parse(comment *ast.Comment) *Directive {
	if !strings.Contains(comment.Text, "ctrlvet:") {
		return nil
	}
	directive := &Directive{Comment: comment}
	text, ok := strings.CutPrefix(comment.Text, prefix)
	if otherLinter.MatchString(comment.Text) {
		_, text, ok = strings.Cut(comment.Text, prefix)
	}
	if !ok || strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		if !nearMiss.MatchString(comment.Text) {
			return nil
		}
		directive.Err = errors.New("a directive is a // comment with no space before its verb; " + usage)
		return directive
	}
	verb, arguments := text, ""
	if space := strings.IndexFunc(text, unicode.IsSpace); space >= 0 {
		verb, arguments = text[:space], strings.TrimSpace(text[space:])
	}
	names := nameList.FindString(arguments)
	switch {
	case verb != "ignore":
		directive.Err = suggest.Unknown("directive", "ctrlvet:"+verb, []string{"ctrlvet:ignore"})
	case !hasWords(names):
		directive.Err = errors.New("ignore directive names no analyzer; " + usage)
	default:
		directive.Names = settings.Split(names)
		if !hasWords(arguments[len(names):]) {
			directive.Err = errors.New("ignore directive gives no reason; say after " + names + " why the finding is harmless")
		}
	}
	return directive
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
