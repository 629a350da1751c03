package load

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
)

// Checked is a package with its bodies and comments, free of errors.
type Checked struct {
	Files []*ast.File
	Types *types.Package
	Info  *types.Info
	Sizes types.Sizes
}

// Check parses and type-checks a package in full. The error has a line for each fault.
func (l *Loader) Check(ctx context.Context, p *Package) (*Checked, error) {
	files, err := l.parse(ctx, p)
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
	pkg, err := l.typeCheck(p, files, config, info)
	if err != nil {
		return nil, err
	}
	return &Checked{Files: files, Types: pkg, Info: info, Sizes: config.Sizes}, nil
}

// Release lets go of the line tables of a checked package. Its positions are void afterwards.
func (l *Loader) Release(c *Checked) {
	for _, file := range c.Files {
		l.Fset.RemoveFile(l.Fset.File(file.FileStart))
	}
}

func (l *Loader) parse(ctx context.Context, p *Package) ([]*ast.File, error) {
	source, err := p.Compiled(ctx)
	if err != nil {
		return nil, err
	}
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
