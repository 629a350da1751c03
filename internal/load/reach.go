package load

import (
	"context"
	"go/token"
	"path/filepath"
	"sync"

	"github.com/ctrlvet/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/internal/outline"
)

// A demand is what importers need of a package.
type demand struct {
	mu       sync.Mutex
	exported bool // all exported names
	names    map[string]bool
}

// selectOutlines decides which declarations of each package will be type-checked: the exported ones
// of the checked packages' imports, and what those lead to. That is also what go vet shows to an
// analyzer. The files of a package that nothing leads to are not even read.
func (l *Loader) selectOutlines(ctx context.Context) {
	var usable []*Package
	demands := map[*Package]*demand{}
	importers := map[*Package][]*Package{}
	for _, p := range l.graph.Packages {
		if p.Err != nil {
			continue
		}
		usable = append(usable, p)
		demands[p] = &demand{names: map[string]bool{}}
		for _, imported := range p.Imports {
			importers[imported] = append(importers[imported], p)
			demands[imported].exported = demands[imported].exported || l.checked(p)
		}
	}
	walk(usable, func(p *Package) []*Package { return importers[p] }, func(p *Package) {
		wanted := demands[p]
		if !p.HasFiles() || !wanted.exported && len(wanted.names) == 0 {
			return
		}
		d := l.declarations[p]
		var uses map[string][]string
		d.outline, uses, d.err = l.selectOutline(ctx, p, wanted, l.checked(p))
		if len(uses["C"]) > 0 {
			// Running cgo is slow, and few libraries show C's types to their importers.
			d.outline, uses, d.err = l.selectOutline(ctx, p, wanted, true)
		}
		for path, names := range uses {
			if imported := p.imported[path]; imported != nil {
				demands[imported].add(names)
			}
		}
	})
}

func (d *demand) add(names []string) {
	if d.exported {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, name := range names {
		d.names[name] = true
	}
}

// selectOutline returns the wanted part of a package, and the names that it uses, by import path.
func (l *Loader) selectOutline(ctx context.Context, p *Package, wanted *demand, compiled bool) (outline.Package, map[string][]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	source, err := p.Written()
	if compiled {
		source, err = p.Compiled(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	selected, err := l.exportedOutline(p, source)
	if err != nil {
		return nil, nil, err
	}
	if !wanted.exported {
		selected = selected.Select(func(name string) bool { return wanted.names[name] })
	}
	uses := map[string][]string{}
	for path, name := range selected.Uses(p.importedName) {
		uses[path] = append(uses[path], name)
	}
	return selected, uses, nil
}

func (p *Package) importedName(path string) string {
	if imported := p.imported[path]; imported != nil {
		return imported.Name
	}
	return path // "C"
}

// exportedOutline returns all that an importer could need of a package.
// It depends on the files alone, so projects share it through the cache.
func (l *Loader) exportedOutline(p *Package, source Source) (outline.Package, error) {
	key := cache.NewHasher().Text("outline").Key(source.Sum).Sum()
	if data, ok := l.cache.Get(key); ok {
		if cached, err := outline.Decode(data); err == nil {
			return cached, nil
		}
	}
	var whole outline.Package
	for _, file := range source.Files {
		content, err := file.Read()
		if err != nil {
			return nil, err
		}
		name := file.Name
		if filepath.Dir(name) == p.Dir {
			name = filepath.Base(name)
		}
		whole = append(whole, outline.Scan(name, string(content)))
	}
	exported := whole.Select(token.IsExported)
	l.cache.Put(key, exported.Encode())
	return exported, nil
}

// Fingerprint returns a hash of what importers see of a package, positions aside.
func (l *Loader) Fingerprint(ctx context.Context, p *Package) (cache.Key, error) {
	source, err := p.Compiled(ctx)
	if err != nil {
		return cache.Key{}, err
	}
	exported, err := l.exportedOutline(p, source)
	return exported.Fingerprint(), err
}
