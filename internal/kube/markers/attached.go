package markers

import (
	"go/ast"
	"go/token"
	"iter"
	"slices"
	"strings"
)

// A Marker is a comment that starts with a plus sign.
type Marker struct {
	// Text follows the plus sign.
	Text    string
	Comment *ast.Comment
}

// Arguments returns what follows the name, if the marker has that name.
func Arguments(text, name string) (arguments string, ok bool) {
	rest, ok := strings.CutPrefix(text, name)
	switch {
	case !ok || rest == "":
		return "", ok
	case strings.HasPrefix(rest, ":="):
		return rest[2:], true
	}
	return rest[1:], rest[0] == '=' || rest[0] == ':'
}

// Has reports whether one of the markers has one of the names.
func Has(list []Marker, names ...string) bool {
	return slices.ContainsFunc(list, func(m Marker) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, ok := Arguments(m.Text, name)
			return ok
		})
	})
}

// OfTypes yields a file's types with the markers that controller-gen gives them.
func OfTypes(file *ast.File) iter.Seq2[*ast.TypeSpec, []Marker] {
	return func(yield func(*ast.TypeSpec, []Marker) bool) {
		previous := file.Name.End()
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
				for _, spec := range decl.Specs {
					spec := spec.(*ast.TypeSpec)
					start, doc := decl.Pos(), decl.Doc
					if decl.Lparen.IsValid() {
						start, doc, previous = spec.Pos(), spec.Doc, max(previous, decl.Lparen)
					}
					if !yield(spec, above(file, previous, start, doc)) {
						return
					}
					previous = endOf(spec, spec.Comment)
				}
			}
			previous = max(previous, decl.End())
		}
	}
}

// OfFields yields a struct's fields with the markers that controller-gen gives them.
func OfFields(file *ast.File, fields *ast.StructType) iter.Seq2[*ast.Field, []Marker] {
	return func(yield func(*ast.Field, []Marker) bool) {
		previous := fields.Fields.Opening
		for _, field := range fields.Fields.List {
			if !yield(field, above(file, previous, field.Pos(), field.Doc)) {
				return
			}
			previous = endOf(field, field.Comment)
		}
	}
}

func endOf(node ast.Node, lineComment *ast.CommentGroup) token.Pos {
	if lineComment != nil {
		return lineComment.End()
	}
	return node.End()
}

// above reads a declaration's doc comment, and the one group of comments before that.
func above(file *ast.File, previous, start token.Pos, doc *ast.CommentGroup) (found []Marker) {
	groups, count := between(file, previous, start), 1
	if doc != nil {
		count++
	}
	for _, group := range groups[max(len(groups)-count, 0):] {
		for _, comment := range group.List {
			if text, ok := strings.CutPrefix(strings.TrimSpace(comment.Text[2:]), "+"); ok && comment.Text[1] == '/' {
				found = append(found, Marker{text, comment})
			}
		}
	}
	return found
}

// makesCRD reports whether a type's markers show that its CRD is generated from them.
func makesCRD(list []Marker) bool {
	// Knative's way is to write the CRD by hand, and to generate only its schema.
	return !Has(list, "kubebuilder:skipversion", "genreconciler") &&
		Has(list, "kubebuilder:object:root", "kubebuilder:resource", "kubebuilder:printcolumn", "kubebuilder:storageversion", "kubebuilder:subresource")
}

// Demand returns the CEL rule of a marker that validates, or "". For one that demands some member of a list,
// or of the whole struct, it returns a rule that names those members, or AnyMember.
func Demand(m Marker) string {
	if arguments, ok := Arguments(m.Text, "kubebuilder:validation:XValidation"); ok {
		if named, _ := Named(arguments); named["rule"] != "" {
			return named["rule"]
		}
		return arguments
	}
	for _, name := range []string{"kubebuilder:validation:ExactlyOneOf", "kubebuilder:validation:AtLeastOneOf"} {
		if arguments, ok := Arguments(m.Text, name); ok {
			return OneOf(strings.FieldsFunc(arguments, func(r rune) bool { return strings.ContainsRune(`;,{}" `, r) }))
		}
	}
	if _, ok := Arguments(m.Text, "kubebuilder:validation:MinProperties"); ok {
		return AnyMember
	}
	return ""
}

// AnyMember stands for the rule that a struct is not empty.
const AnyMember = "self != {}"

// OneOf returns the rule that one of the members is set.
func OneOf(members []string) string {
	return "has(self." + strings.Join(members, ") || has(self.") + ")"
}
