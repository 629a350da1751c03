package outline

import (
	"go/token"
	"iter"
)

// Select returns the declarations of the wanted names, and all in the package that those need.
// It goes by spelling, so a field that is named like a type keeps that type too.
func (p Package) Select(wanted func(name string) bool) Package {
	byName := map[string][]*decl{}
	for _, f := range p {
		for i := range f.decls {
			for _, name := range f.decls[i].names {
				byName[name] = append(byName[name], &f.decls[i])
			}
		}
	}
	needed := map[*decl]bool{}
	var queue []*decl
	need := func(name string) {
		for _, d := range byName[name] {
			if !needed[d] {
				needed[d] = true
				queue = append(queue, d)
			}
		}
		delete(byName, name)
	}
	for name, decls := range byName {
		if wanted(name) || isAliasWithMethods(decls) {
			need(name)
		}
	}
	for i := 0; i < len(queue); i++ {
		for name := range queue[i].references() {
			need(name)
		}
	}

	var selected Package
	for _, f := range p {
		kept := File{Name: f.Name, imports: f.imports}
		for i := range f.decls {
			if needed[&f.decls[i]] {
				kept.decls = append(kept.decls, f.decls[i])
			}
		}
		if len(kept.decls) > 0 {
			selected = append(selected, kept)
		}
	}
	return selected
}

// isAliasWithMethods reports whether the declarations of one name add methods to a type of
// another name, which would not lead to them.
func isAliasWithMethods(decls []*decl) bool {
	if len(decls) < 2 {
		return false
	}
	for _, d := range decls {
		if d.keyword == token.TYPE {
			l := newLexer(d.text)
			l.next()
			return l.kind == '='
		}
	}
	return false
}

// Uses yields the import path and name of what the outline may need from other packages, with
// repeats. packageName gives the name that the package at an import path declares.
func (p Package) Uses(packageName func(path string) string) iter.Seq2[string, string] {
	return func(yield func(path, name string) bool) {
		for _, f := range p {
			if !f.uses(packageName, yield) {
				return
			}
		}
	}
}

func (f File) uses(packageName func(path string) string, yield func(path, name string) bool) bool {
	paths := map[string]string{}
	var dotted []string
	for _, spec := range f.imports {
		switch spec.name {
		case ".":
			dotted = append(dotted, spec.path)
		case "":
			paths[packageName(spec.path)] = spec.path
		default:
			paths[spec.name] = spec.path
		}
	}
	for i := range f.decls {
		for name, selected := range f.decls[i].references() {
			if selected != "" {
				if path, ok := paths[name]; ok && !yield(path, selected) {
					return false
				}
			}
			for _, path := range dotted {
				if !yield(path, name) {
					return false
				}
			}
		}
	}
	return true
}

// references yields each word x with "", or with y if it is the start of x.y.
func (d *decl) references() iter.Seq2[string, string] {
	return func(yield func(name, selected string) bool) {
		for l := newLexer(d.text); l.kind != end; {
			if l.kind != word {
				l.next()
				continue
			}
			name, selected := l.text(), ""
			if l.next(); l.kind == '.' {
				// A second period is part of "...", and the word after that stands alone.
				if l.next(); l.kind == word {
					selected = l.text()
					l.next()
				}
			}
			if !yield(name, selected) {
				return
			}
		}
	}
}
