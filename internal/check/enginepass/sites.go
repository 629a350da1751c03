package enginepass

import (
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/portable"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// sites gives positions the form in which other packages know them.
type sites struct {
	fset       *token.FileSet
	roots      portable.Roots
	directives []*suppress.Directive
	// covered are the positions so far that are under a directive.
	covered []token.Pos
}

func newSites(pass *analysis.Pass) *sites {
	s := &sites{fset: pass.Fset, roots: portable.Of(pass)}
	for _, file := range pass.Files {
		s.directives = append(s.directives, suppress.Directives(pass.Fset, file)...)
	}
	return s
}

func (s *sites) remote(pos token.Pos) summary.Site {
	position := s.fset.Position(pos)
	position.Filename = s.roots.Name(position.Filename)
	cover := suppress.CoverOf(s.fset, s.directives, pos)
	if cover != "" {
		s.covered = append(s.covered, pos)
	}
	return summary.Site{Remote: &position, Cover: string(cover)}
}
