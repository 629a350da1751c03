package fix

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// tidy formats edited source, and removes the imports that the edits left unused or added twice.
func tidy(before, edited []byte) ([]byte, error) {
	fset := token.NewFileSet()
	old, err := parser.ParseFile(fset, "", before, parser.ParseComments)
	if err != nil {
		return nil, fmt.Errorf("the file does not parse: %w", err)
	}
	if ast.IsGenerated(old) {
		return nil, errors.New("it would edit a generated file")
	}
	// The parser misplaces the end of a comment from which it has stripped carriage returns.
	file, err := parser.ParseFile(fset, "", bytes.ReplaceAll(edited, []byte("\r\n"), []byte("\n")), parser.ParseComments)
	if err != nil {
		return nil, fmt.Errorf("the result would not parse: %w", err)
	}

	usedBefore, used := qualifiers(old), qualifiers(file)
	seen := map[importKey]bool{}
	for _, spec := range slices.Clone(file.Imports) {
		key := keyOf(spec)
		names := key.possibleNames()
		isUsed := slices.ContainsFunc(names, func(name string) bool { return used[name] })
		wasUsed := slices.ContainsFunc(names, func(name string) bool { return usedBefore[name] })
		switch {
		case wasUsed && !isUsed && key.path != "C":
			astutil.DeleteNamedImport(fset, file, key.name, key.path)
		case seen[key] && key.name != "_" && key.path != "C":
			astutil.DeleteNamedImport(fset, file, key.name, key.path) // every copy
			astutil.AddNamedImport(fset, file, key.name, key.path)
		}
		seen[key] = true
	}

	var printed bytes.Buffer
	if err := format.Node(&printed, fset, file); err != nil {
		return nil, err
	}
	return format.Source(printed.Bytes())
}

// qualifiers returns the names before a dot that the file does not declare: those of packages, among others.
func qualifiers(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				names[name.Name] = true
			}
		}
	}
	return names
}

type importKey struct{ name, path string }

func keyOf(spec *ast.ImportSpec) importKey {
	var key importKey
	key.path, _ = strconv.Unquote(spec.Path.Value) // the parser has checked it
	if spec.Name != nil {
		key.name = spec.Name.Name
	}
	return key
}

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

// possibleNames guesses by convention, as "v2" ends both k8s.io/api/autoscaling/v2 and k8s.io/klog/v2.
// If a wrong guess breaks the package, the check after a fix finds out.
func (k importKey) possibleNames() []string {
	if k.name != "" {
		return []string{k.name}
	}
	base := path.Base(majorVersion.ReplaceAllString(k.path, ""))
	base = strings.TrimSuffix(strings.TrimPrefix(base, "go-"), "-go")
	return []string{path.Base(k.path), strings.ReplaceAll(base, "-", "")}
}
