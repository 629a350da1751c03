package api

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// A source is what a package's files say of its kinds. Type checking sees neither comments nor a library's literals.
type source struct {
	kinds map[string]*declaredKind
	// group is the group in the package's GroupVersion, and marked that of its marker.
	group  *expression
	marked *string
	values map[string]*expression
}

type declaredKind struct {
	plural      string
	clusterWide bool
}

type expression struct {
	ast.Expr
	file *ast.File
}

var (
	groupMarker   = regexp.MustCompile(`(?m)^//\s*\+groupName=(\S*)`)
	pluralMarker  = regexp.MustCompile(`(?m)^\s*\+(?:kubebuilder:resource:(?:\S*,)?path|resourceName)="?([a-z0-9]+)`)
	clusterMarker = regexp.MustCompile(`(?m)^\s*\+(genclient:nonNamespaced|kubebuilder:resource:.*scope="?Cluster)`)
	// bulk are the generated files that make up most of an API package, and say nothing of the above.
	bulk = regexp.MustCompile(`(_test|\.pb|deepcopy|conversion|openapi|openapi_generated|swagger_doc_generated|defaults|validations)\.go$`)
)

func (c *Catalog) source(importPath string) *source {
	if s := c.sources[importPath]; s != nil {
		return s
	}
	s := &source{kinds: map[string]*declaredKind{}, values: map[string]*expression{}}
	c.sources[importPath] = s
	if c.dirs[importPath] == "" {
		return s
	}
	// The loader has read these files, and reported any that it could not.
	entries, _ := os.ReadDir(c.dirs[importPath])
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !bulk.MatchString(name) {
			data, _ := os.ReadFile(filepath.Join(c.dirs[importPath], name))
			if bytes.Contains(data, []byte("Group")) || bytes.Contains(data, []byte("+groupName")) || bytes.Contains(data, []byte("ObjectMeta")) {
				s.read(data)
			}
		}
	}
	return s
}

func (s *source) read(data []byte) {
	file, err := parser.ParseFile(token.NewFileSet(), "", data, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return
	}
	if match := groupMarker.FindSubmatch(data[:file.Package-file.FileStart]); match != nil {
		s.marked = new(strings.Trim(string(match[1]), `"`))
	}
	if bytes.Contains(data, []byte("AddKnownTypes")) {
		for node := range ast.Preorder(file) {
			if group := groupIn(node); group != nil && s.group == nil {
				s.group = &expression{group, file}
			}
		}
	}
	previous := file.Name.End()
	for _, decl := range file.Decls {
		if general, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range general.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					s.readType(spec, file, previous)
				case *ast.ValueSpec:
					s.readValues(spec, file)
				}
				previous = spec.End()
			}
		}
		previous = decl.End()
	}
}

// readType takes all comments since the previous declaration, as markers often stand apart from the doc.
func (s *source) readType(spec *ast.TypeSpec, file *ast.File, previous token.Pos) {
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	for _, field := range fields.Fields.List {
		if len(field.Names) > 0 || !strings.HasSuffix(types.ExprString(field.Type), "ObjectMeta") {
			continue
		}
		kind := new(declaredKind)
		for _, group := range file.Comments {
			if previous < group.Pos() && group.End() < spec.Pos() {
				if match := pluralMarker.FindStringSubmatch(group.Text()); match != nil {
					kind.plural = match[1]
				}
				kind.clusterWide = kind.clusterWide || clusterMarker.MatchString(group.Text())
			}
		}
		s.kinds[spec.Name.Name] = kind
	}
}

func (s *source) readValues(spec *ast.ValueSpec, file *ast.File) {
	for i, value := range spec.Values[:min(len(spec.Values), len(spec.Names))] {
		name := spec.Names[i].Name
		s.values[name] = &expression{value, file}
		if group := groupIn(value); group != nil && (name == "GroupVersion" || name == "SchemeGroupVersion") {
			s.group = &expression{group, file}
		}
	}
}

// groupIn returns the group of a GroupVersion literal, or nil for anything else.
func groupIn(node ast.Node) ast.Expr {
	if literal, ok := node.(*ast.CompositeLit); ok && literal.Type != nil && strings.HasSuffix(types.ExprString(literal.Type), ".GroupVersion") {
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == "Group" {
				return pair.Value
			}
		}
	}
	return nil
}

func (c *Catalog) constant(s *source, name string, depth int) (string, bool) {
	if s.values[name] == nil || depth > 8 {
		return "", false
	}
	return c.text(s, s.values[name], depth+1)
}

// text evaluates a string made of literals and the constants of any package.
func (c *Catalog) text(s *source, e *expression, depth int) (string, bool) {
	switch expr := e.Expr.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expr.Value)
		return text, err == nil
	case *ast.Ident:
		return c.constant(s, expr.Name, depth)
	case *ast.BinaryExpr:
		left, okLeft := c.text(s, &expression{expr.X, e.file}, depth)
		right, okRight := c.text(s, &expression{expr.Y, e.file}, depth)
		return left + right, okLeft && okRight
	case *ast.SelectorExpr:
		for _, spec := range e.file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if name := types.ExprString(expr.X); spec.Name != nil && spec.Name.Name == name || spec.Name == nil && path.Base(imported) == name {
				return c.constant(c.source(imported), expr.Sel.Name, depth)
			}
		}
	}
	return "", false
}
