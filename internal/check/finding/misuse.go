package finding

import (
	"go/ast"
	"go/token"

	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// misuse returns where the harm is done, unless that is the finding's own place.
func (s *Set) misuse(f Finding, at place) summary.Site {
	if f.Misuse.Remote == nil && f.Misuse.Pos == f.Pos {
		return summary.Site{}
	}
	if _, onCall := f.Node.(*ast.CallExpr); !onCall || f.Misuse != (summary.Site{}) || len(f.Trace) == 0 {
		return f.Misuse
	}
	last := f.Trace[len(f.Trace)-1]
	if last.inward && (last.site.Remote != nil || s.inOtherFunction(last.site.Pos, at.pos)) {
		return last.site
	}
	return summary.Site{}
}

// inOtherFunction reports whether the innermost function around pos leaves out other.
func (s *Set) inOtherFunction(pos, other token.Pos) bool {
	var function ast.Node
	if literal := Inside[*ast.FuncLit](s, pos); literal != nil {
		function = literal
	} else if decl := Inside[*ast.FuncDecl](s, pos); decl != nil {
		function = decl
	}
	return function != nil && (other < function.Pos() || function.End() <= other)
}

// excused reports whether a directive at the misuse covers d.
func (s *Set) excused(d rule.Diagnostic, misuse summary.Site) bool {
	return d.Misuse.IsValid() && rule.Excused(s.Pass, d, suppress.Cover(misuse.Cover), func(line int) token.Pos {
		return s.remotePos(token.Position{Filename: misuse.Remote.Filename, Line: line})
	})
}
