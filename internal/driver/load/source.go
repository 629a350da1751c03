package load

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
)

// A Source is the state of a package's files when the run first looked at them.
type Source struct {
	// Files have absolute names.
	Files []File
	// Sum covers the files' names and content. It does not change when a checkout moves.
	Sum cache.Key
	// cgoErr says why the files are those that were written, and not cgo's output.
	cgoErr error
}

// A File is one file of a Source.
type File struct {
	Name string
	// Hash is that of the content. It is zero for a file that cannot change.
	Hash cache.Key
}

// Read returns the content that Hash stands for, so that no result is cached under a stale key.
func (f File) Read() ([]byte, error) {
	content, err := os.ReadFile(f.Name)
	if err == nil && f.Hash != (cache.Key{}) && f.Hash != sha256.Sum256(content) {
		return nil, fmt.Errorf("%s changed during the run; run again", f.Name)
	}
	return content, err
}

type lazySource struct {
	once   sync.Once
	source Source
	err    error
}

// Written returns the files in the package's directory.
func (p *Package) Written() (Source, error) {
	s := &p.written
	s.once.Do(func() {
		names := slices.Concat(p.goFiles, p.cgoFiles)
		if !p.immutable {
			s.source, s.err = p.hashFiles(names)
			return
		}
		s.source.Sum = cache.NewHasher().Text(p.tool.env.GOVERSION, p.tool.moduleCache().Name(p.Dir), p.moduleSum).Text(names...).Sum()
		for _, name := range p.absolute(names) {
			s.source.Files = append(s.source.Files, File{Name: name})
		}
	})
	return s.source, s.err
}

// Compiled returns the files that the compiler would get: cgo's output in place of its input, unless cgo fails.
func (p *Package) Compiled(ctx context.Context) (Source, error) {
	if len(p.cgoFiles) == 0 {
		return p.Written()
	}
	s := &p.compiled
	s.once.Do(func() {
		switch generated, err := p.tool.runCgo(ctx, p); {
		case err == nil:
			s.source, s.err = p.hashFiles(slices.Concat(p.goFiles, generated))
		case ctx.Err() != nil:
			s.err = err
		default:
			s.source, s.err = p.Written()
			s.source.cgoErr = err
		}
	})
	return s.source, s.err
}

// DirectorySum covers all Go files in the package's directory, also tests and those for other builds.
func (p *Package) DirectorySum() cache.Key {
	names, _ := fs.Glob(os.DirFS(p.Dir), "*.go") // the pattern is valid
	source, _ := p.hashFiles(names)              // an unreadable file gives a sum of its own
	return source.Sum
}

func (p *Package) hashFiles(names []string) (Source, error) {
	var source Source
	sum := cache.NewHasher()
	for i, name := range p.absolute(names) {
		hash, err := cache.HashFile(name)
		if err != nil {
			return Source{}, err
		}
		source.Files = append(source.Files, File{name, hash})
		sum.Text(names[i]).Key(hash)
	}
	source.Sum = sum.Sum()
	return source, nil
}

func (p *Package) absolute(names []string) []string {
	absolute := make([]string, len(names))
	for i, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.Dir, name)
		}
		absolute[i] = name
	}
	return absolute
}
