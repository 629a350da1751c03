package load

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/driver/mend"
)

// Checked is a package with its bodies and comments, free of errors.
type Checked struct {
	Files []*ast.File
	Types *types.Package
	Info  *types.Info
	Sizes types.Sizes
	// Partial is set if something is missing, and unknown values stand for it in Files.
	Partial *PartialError
}

// Check parses and type-checks a package in full. The error has a line for each fault.
func (l *Loader) Check(ctx context.Context, p *Package) (*Checked, error) {
	source, err := p.Compiled(ctx)
	if err != nil {
		return nil, err
	}
	files, err := l.parse(source)
	if err != nil {
		return nil, err
	}
	l.selectOnce.Do(func() { l.selectOutlines(ctx) })
	if err := l.loadImports(p); err != nil {
		return nil, err
	}
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	config := &types.Config{GoVersion: l.graph.tool.language()}
	if p.Module != nil {
		config.GoVersion = p.Module.GoVersion
	}
	var missing []string
	if config.FakeImportC = source.cgoErr != nil; config.FakeImportC {
		missing = []string{lacking(p, source.cgoErr)}
	}
	pkg, errs, err := l.typeCheck(p, files, config, info)
	if err != nil {
		return nil, err
	}
	checked := &Checked{Files: files, Types: pkg, Info: info, Sizes: config.Sizes}
	if missing = l.missingBelow(p, missing); len(missing) > 0 {
		checked.Partial = &PartialError{missing, mend.Package(l.Fset, pkg, files, info, errs)}
	} else if len(errs) > 0 {
		return nil, joinErrors(errs)
	}
	return checked, nil
}

// Release lets go of the line tables of a checked package. Its positions are void afterwards.
func (l *Loader) Release(c *Checked) {
	for _, file := range c.Files {
		l.Fset.RemoveFile(l.Fset.File(file.FileStart))
	}
}

func (l *Loader) parse(source Source) ([]*ast.File, error) {
	var files []*ast.File
	var errs []error
	for _, file := range source.Files {
		content, err := file.Read()
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(l.Fset, file.Name, content, parser.ParseComments|parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			for _, e := range list {
				errs = append(errs, e)
			}
		} else if err != nil {
			return nil, err
		}
		files = append(files, syntax)
	}
	return files, joinErrors(errs)
}
