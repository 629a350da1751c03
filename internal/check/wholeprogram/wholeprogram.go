// Package wholeprogram describes the checks of the whole-program stage. Their analyzers do nothing,
// and are there so that every host knows their names without linking the stage.
package wholeprogram

import (
	_ "embed" // for the docs

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// The categories.
const (
	Missing    = "missing"
	Finalizers = "finalizers"
	Marker     = "marker"

	Owner      = "owner"
	Generation = "generation"
	Unwatched  = "unwatched"
)

var (
	//go:embed rbac.md
	rbacDoc string
	//go:embed scheme.md
	schemeDoc string
	//go:embed fieldindex.md
	fieldIndexDoc string
	//go:embed watch.md
	watchDoc string
)

// The analyzers.
var (
	RBAC = rule.New(rule.Rule{Name: "rbac", Doc: rbacDoc, Severity: rule.Error, Categories: []rule.Category{
		{Name: Missing}, {Name: Finalizers, Severity: rule.Note}, {Name: Marker, Severity: rule.Warning},
	}})
	Scheme     = rule.New(rule.Rule{Name: "scheme", Doc: schemeDoc, Severity: rule.Error})
	FieldIndex = rule.New(rule.Rule{Name: "fieldindex", Doc: fieldIndexDoc, Severity: rule.Error})
	Watch      = rule.New(rule.Rule{Name: "watch", Doc: watchDoc, Severity: rule.Warning, Categories: []rule.Category{
		{Name: Owner}, {Name: Generation}, {Name: Unwatched, OptIn: true},
	}})
)

// All lists them.
var All = []*analysis.Analyzer{RBAC, Scheme, FieldIndex, Watch}
