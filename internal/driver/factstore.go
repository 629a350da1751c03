package driver

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/objectpath"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
)

// A storedFact is a fact apart from any type checker's objects. Facts always reach importers
// in this form, so it makes no difference whether they come from the cache.
type storedFact struct {
	// Path is empty for a package fact.
	Path    objectpath.Path
	Subject string
	Type    string
	Data    []byte
}

func factTypeName(factType reflect.Type) string {
	return factType.Elem().PkgPath() + "." + factType.Elem().Name()
}

// registerFacts returns the analyzers' fact types by name, and shows them to gob in a fixed order.
// Gob numbers types as it first meets them, so equal facts would otherwise differ from run to run.
func registerFacts(analyzers []*analysis.Analyzer) (map[string]reflect.Type, error) {
	byName := map[string]reflect.Type{}
	for _, analyzer := range analyzers {
		for _, fact := range analyzer.FactTypes {
			factType := reflect.TypeOf(fact)
			byName[factTypeName(factType)] = factType
			if err := gob.NewEncoder(io.Discard).EncodeValue(reflect.Zero(reflect.SliceOf(factType))); err != nil {
				return nil, fmt.Errorf("analyzer %s: %w", analyzer.Name, err)
			}
		}
	}
	return byName, nil
}

// storedFacts encodes the facts that importers could ask for, in a fixed order.
func (a *action) storedFacts() ([]storedFact, error) {
	var stored []storedFact
	var paths objectpath.Encoder
	for key, fact := range a.facts {
		s := storedFact{Subject: subjectOf(key.object), Type: factTypeName(key.factType)}
		if key.object != nil {
			var err error
			if s.Path, err = paths.For(key.object); err != nil {
				continue // local or unexported
			}
		}
		var data bytes.Buffer
		if err := gob.NewEncoder(&data).Encode(fact); err != nil {
			return nil, fmt.Errorf("encoding the fact %s of %s: %w", s.Type, s.Subject, err)
		}
		s.Data = data.Bytes()
		stored = append(stored, s)
	}
	slices.SortFunc(stored, func(x, y storedFact) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Type, y.Type))
	})
	return stored, nil
}

// hashFacts returns a key for the facts of each subject that has some, and one for them all.
func hashFacts(facts []storedFact) map[string]cache.Key {
	keys := make(map[string]cache.Key, len(facts)+1)
	for _, fact := range facts {
		key := cache.NewHasher().Text(string(fact.Path), fact.Type).Bytes(fact.Data).Sum()
		for _, subject := range []string{fact.Subject, allFacts} {
			keys[subject] = cache.NewHasher().Key(keys[subject]).Key(key).Sum()
		}
	}
	return keys
}

// importedFacts are a package's facts, on the objects that importers see.
type importedFacts struct {
	inOrder []importedFact
	byKey   map[factKey]func() analysis.Fact
}

type importedFact struct {
	factKey
	// decode works once, on the first call. It panics on failure, which fails the analyzer that asked.
	decode func() analysis.Fact
}

func (r *run) importedFacts(u *unit) *importedFacts {
	u.importedOnce.Do(func() {
		pkg := r.loader.Imported(u.Package)
		u.imported.byKey = make(map[factKey]func() analysis.Fact, len(u.Facts))
		for _, stored := range u.Facts {
			key := factKey{factType: r.plans.factTypes[stored.Type]}
			if stored.Path != "" {
				var err error
				if key.object, err = objectpath.Object(pkg, stored.Path); err != nil {
					continue // no importer can reach it
				}
			}
			decode := sync.OnceValue(func() analysis.Fact {
				fact := reflect.New(key.factType.Elem()).Interface().(analysis.Fact)
				if err := gob.NewDecoder(bytes.NewReader(stored.Data)).Decode(fact); err != nil {
					panic(fmt.Sprintf("decoding the fact %s of %s: %v", stored.Type, stored.Subject, err))
				}
				return fact
			})
			u.imported.inOrder = append(u.imported.inOrder, importedFact{key, decode})
			u.imported.byKey[key] = decode
		}
	})
	return &u.imported
}
