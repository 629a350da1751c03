package enginepass

import (
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// A summaryFact stays encoded until a caller needs it, which few do.
type summaryFact struct{ Data []byte }

func (*summaryFact) AFact() {}

func (*summaryFact) String() string { return "summary" }

// facts reads and writes the facts of one pass.
type facts struct {
	pass      *analysis.Pass
	sites     *sites
	summaries map[*types.Func]*summary.Summary
	byType    map[*types.TypeName]*markers.Struct
}

func newFacts(pass *analysis.Pass) *facts {
	f := &facts{pass: pass, sites: newSites(pass), summaries: map[*types.Func]*summary.Summary{}, byType: map[*types.TypeName]*markers.Struct{}}
	for name, known := range markers.Read(pass.Files, pass.Pkg, pass.TypesInfo) {
		f.byType[name] = known
		pass.ExportObjectFact(name, known)
	}
	return f
}

func (f *facts) markers(name *types.TypeName) *markers.Struct {
	known, ok := f.byType[name]
	if !ok && f.pass != nil && name.Pkg() != nil {
		if known = new(markers.Struct); !f.pass.ImportObjectFact(name, known) {
			known = nil
		}
		f.byType[name] = known
	}
	return known
}

// close leaves only what has been read so far, since facts can't be read after their pass.
func (f *facts) close() { f.pass = nil }

// imported returns the summary of another package's function, or nil.
func (f *facts) imported(fn *types.Func) *summary.Summary {
	s, ok := f.summaries[fn]
	if !ok && f.pass != nil {
		if fact := new(summaryFact); f.pass.ImportObjectFact(fn, fact) {
			if decoded, err := summary.Decode(fact.Data); err == nil {
				s = decoded
			}
		}
		f.summaries[fn] = s
	}
	return s
}

func (f *facts) export(fn *ssa.Function, s *summary.Summary) {
	if object := fn.Object(); object != nil && object.Exported() && fn.Parent() == nil {
		f.pass.ExportObjectFact(object, &summaryFact{summary.Encode(s, f.sites.remote)})
	}
}
