package driver

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// A unit is a package and what the run has learnt of it. Once processed it is only read.
type unit struct {
	*load.Package
	plan *plan

	// apiKey covers all that importers can see of the package and its dependencies, facts and positions aside.
	apiKey cache.Key
	// sourceKey covers the place and content of its files, if it has a plan.
	sourceKey cache.Key
	outcome
	err error
	// inventory is set if the package was analysed in this run.
	inventory *inventory.Package

	// factKeys covers the facts by subject. See dependency.
	factKeys func() map[string]cache.Key
	// imported holds the facts for importers, decoded when the first asks.
	imported     importedFacts
	importedOnce sync.Once
}

// An outcome is what the analysis of a package gives, and what the cache holds.
type outcome struct {
	// Fingerprint covers the package's own declarations.
	Fingerprint cache.Key
	Facts       []storedFact
	Findings    []Finding
	// InventoryKey is where the cache has the inventory.
	InventoryKey cache.Key
	// Dependencies are what the analysis looked at that the cache key does not cover.
	Dependencies []dependency
}

// A dependency is the state of one thing in another package when an analyzer looked at it.
// Recording these, instead of putting all facts into the cache key, lets an edited function
// affect only the packages that ask about it.
type dependency struct {
	Package string
	// Subject is the name of objects, which stands for their facts, or one of the constants below.
	Subject string
	Key     cache.Key
}

const (
	packageFacts = "(package)"
	allFacts     = "(all)"
	positions    = "(positions)"
	// directory stands for all Go files beside the package's, whose names a fix must not take.
	directory = "(directory)"
)

// state returns the present key of a dependency's subject. It is zero if there are no such facts.
func (u *unit) state(subject string) cache.Key {
	switch subject {
	case positions:
		return u.sourceKey
	case directory:
		return u.DirectorySum()
	}
	return u.factKeys()[subject]
}

// process fills in a unit whose imports are processed.
func (r *run) process(ctx context.Context, u *unit) {
	u.factKeys = sync.OnceValue(func() map[string]cache.Key { return hashFacts(u.Facts) })
	if u.Err != nil {
		u.err = u.Err
		return
	}
	h := cache.NewHasher().Text(u.ID, u.Name, fmt.Sprint(u.Own))
	for _, imported := range u.Imports {
		h.Key(r.units[imported.ID].apiKey)
	}
	surroundings := h.Sum()

	if u.plan != nil {
		u.err = r.obtainOutcome(ctx, u, surroundings)
	} else {
		var source load.Source
		source, u.err = u.Written()
		u.Fingerprint = source.Sum
	}
	u.apiKey = cache.NewHasher().Key(surroundings).Key(u.Fingerprint).Sum()
}

func (r *run) obtainOutcome(ctx context.Context, u *unit, surroundings cache.Key) error {
	source, err := u.Compiled(ctx)
	if err != nil {
		return err
	}
	u.sourceKey = cache.NewHasher().Text(r.roots.Name(u.Dir)).Key(source.Sum).Sum()
	h := cache.NewHasher().Key(r.key).Key(surroundings).Key(u.sourceKey)
	for m := u.Module; m != nil; m = m.Replace {
		h.Text(m.Path, m.Version, m.GoVersion, r.roots.Name(m.Dir), fmt.Sprint(m.Main))
	}
	if r.settingsDir != "" {
		fromSettings, err := filepath.Rel(r.settingsDir, u.Dir)
		h.Text(fromSettings, fmt.Sprint(err))
	}
	base := h.Sum()
	key := func(p *plan) cache.Key { return cache.NewHasher().Key(base).Key(p.key).Sum() }

	// A run that requested the package has left its facts too.
	if r.restore(u, key(u.plan)) || u.Own && !u.Requested && r.restore(u, key(r.plans.requested)) {
		return nil
	}
	if u.Fingerprint, err = r.loader.Fingerprint(ctx, u.Package); err != nil {
		return err
	}
	if err := r.analyse(ctx, u); err != nil {
		return err
	}
	r.keepInventory(u, key(u.plan))
	var encoded bytes.Buffer
	if gob.NewEncoder(&encoded).Encode(u.outcome) == nil {
		r.cache.Put(key(u.plan), encoded.Bytes())
	}
	u.Dependencies = nil
	return nil
}

// restore takes the unit's outcome from the cache, if it is there and still holds.
func (r *run) restore(u *unit, key cache.Key) bool {
	data, ok := r.cache.Get(key)
	if !ok {
		return false
	}
	var cached outcome
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&cached) != nil {
		return false
	}
	for _, d := range cached.Dependencies {
		// The key covers the import graph, so the unit exists and is processed.
		if r.units[d.Package].state(d.Subject) != d.Key {
			return false
		}
	}
	cached.Dependencies = nil
	u.outcome = cached
	return true
}
