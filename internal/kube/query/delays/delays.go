// Package delays finds the delays of a reconcile that are given without a unit, and so count nanoseconds.
package delays

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"time"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
)

// Bare is the fact about a constant, a variable or a function that gives a small number with no unit.
type Bare struct{ Count int64 }

// AFact implements analysis.Fact.
func (*Bare) AFact() {}

// Waits is the fact about a function that makes some of its parameters the delay of a Result, as they are.
type Waits struct{ Params []int }

// AFact implements analysis.Fact.
func (*Waits) AFact() {}

// A Delay is one without a unit.
type Delay struct {
	Expr ast.Expr
	// Count is the number of nanoseconds, or 0 if only a name says that it counts something else.
	Count int64
	// Origin is where the number is spelled or declared.
	Origin token.Pos
}

type finder struct {
	*decls.Index
	found []Delay
	// entered keeps a cycle of definitions from being followed for ever, and a name from being looked up twice.
	entered map[types.Object]*Delay
	waits   map[*types.Func][]int
}

// Find lists those of a package, and exports the facts that its importers need for theirs.
func Find(index *decls.Index) []Delay {
	x := &finder{Index: index, entered: map[types.Object]*Delay{}, waits: map[*types.Func][]int{}}
	for _, file := range x.Files {
		ast.Inspect(file, x.visit)
	}
	for _, call := range x.Calls {
		if fn, waits := x.Callee(call), new(Waits); fn != nil && fn.Pkg() != nil && fn.Pkg() != x.Pkg && x.takesNumber(call) && x.ImportObjectFact(fn, waits) {
			for _, i := range waits.Params {
				x.argument(call, i)
			}
		}
	}
	x.export()
	return x.found
}

func (x *finder) takesNumber(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isNumber(x.TypesInfo.TypeOf(arg)) })
}

func isNumber(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
}

func (x *finder) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.KeyValueExpr:
		if kube.IsDelayField(x.Named(node.Key)) {
			x.delay(node.Value)
		}
	case *ast.BlockStmt:
		x.assignments(node.List)
	case *ast.CaseClause:
		x.assignments(node.Body)
	}
	return true
}

// assignments leaves out a delay that a later statement scales.
func (x *finder) assignments(list []ast.Stmt) {
	var pending []ast.Expr
	for _, statement := range list {
		if assign, ok := statement.(*ast.AssignStmt); ok && len(assign.Lhs) == len(assign.Rhs) {
			for i, target := range assign.Lhs {
				switch field := x.Named(target); {
				case !kube.IsDelayField(field):
				case assign.Tok == token.ASSIGN && !x.Mentions(assign.Rhs[i], field):
					pending = append(pending, assign.Rhs[i])
				default:
					pending = nil
				}
			}
		}
	}
	for _, value := range pending {
		x.delay(value)
	}
}

// delay looks at an expression that becomes the delay of a Result.
func (x *finder) delay(e ast.Expr) {
	if d := x.bare(e); d != nil {
		x.found = append(x.found, Delay{e, d.Count, d.Origin})
	}
	if fn, i := x.Parameter(x.unconverted(e)); fn != nil && !slices.Contains(x.waits[fn], i) {
		x.waits[fn] = append(x.waits[fn], i)
		for _, call := range x.Calls {
			if x.Callee(call) == fn {
				x.argument(call, i)
			}
		}
	}
}

func (x *finder) argument(call *ast.CallExpr, i int) {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && x.TypesInfo.Types[selector.X].IsType() {
		i++ // a method expression
	}
	if i < len(call.Args) {
		x.delay(call.Args[i])
	}
}

func (x *finder) unconverted(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && x.TypesInfo.Types[call.Fun].IsType() {
		return x.unconverted(call.Args[0])
	}
	return ast.Unparen(e)
}

// countsOtherUnit matches the name of a number that is no count of nanoseconds.
var countsOtherUnit = regexp.MustCompile(`(^seconds|^minutes|Seconds|Secs|Minutes|Hours|Milliseconds|Millis)$`)

// bare returns the number without a unit that e may be, or nil.
func (x *finder) bare(e ast.Expr) *Delay {
	if value := x.TypesInfo.Types[e].Value; value != nil {
		// A delay of 1 is the usual way to say "at once".
		if n, exact := constant.Int64Val(constant.ToInt(value)); exact && 1 < n && n < int64(time.Millisecond) && !x.namesUnit(e) {
			return &Delay{Count: n, Origin: x.originOf(e)}
		}
		return nil
	}
	inner := x.unconverted(e)
	object := x.Named(inner)
	switch inner := inner.(type) {
	case *ast.StarExpr:
		object = x.Named(inner.X)
	case *ast.CallExpr:
		if sizes := x.sizedBy(inner); sizes != nil {
			return x.firstBare(sizes)
		}
		if fn := x.Callee(inner); fn != nil {
			object = fn
		}
	}
	if object == nil || object.Pkg() == nil || kube.IsDelayField(object) {
		return nil
	}
	if d := x.bareIn(object); d != nil {
		return d
	}
	if !kube.IsDuration(x.TypesInfo.TypeOf(inner)) && countsOtherUnit.MatchString(object.Name()) {
		return &Delay{Origin: inner.Pos()}
	}
	return nil
}

// bareIn returns the number without a unit that a variable may hold or a function may return, or nil.
func (x *finder) bareIn(object types.Object) *Delay {
	if object.Pkg() != x.Pkg {
		if fact := new(Bare); x.ImportObjectFact(object, fact) {
			return &Delay{Count: fact.Count}
		}
		return nil
	}
	if d, ok := x.entered[object]; ok {
		return d
	}
	x.entered[object] = nil
	values, only := x.Assigned(object)
	if fn, ok := object.(*types.Func); ok {
		values = x.Returned(fn)
	}
	if only {
		x.entered[object] = x.firstBare(values)
	}
	return x.entered[object]
}

func (x *finder) firstBare(values []ast.Expr) *Delay {
	for _, value := range values {
		if d := x.bare(value); d != nil {
			return d
		}
	}
	return nil
}

// sizedBy returns the arguments of a call that each keep its result small.
func (x *finder) sizedBy(call *ast.CallExpr) []ast.Expr {
	if x.Named(call.Fun) == types.Universe.Lookup("min") {
		return call.Args
	}
	if fn := x.Callee(call); fn != nil && kube.Jitters(fn) {
		return call.Args[:1]
	}
	return nil
}

// namesUnit reports whether a constant expression is made with one of package time's units.
func (x *finder) namesUnit(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		name, _ := node.(*ast.Ident)
		switch c, ok := x.TypesInfo.Uses[name].(*types.Const); {
		case !ok || !kube.IsDuration(c.Type()):
		case c.Pkg() != x.Pkg:
			if x.bareIn(c) == nil {
				return true
			}
		default:
			if values, _ := x.Assigned(c); values == nil || x.namesUnit(values[0]) {
				return true
			}
		}
	}
	return false
}

func (x *finder) originOf(e ast.Expr) token.Pos {
	if object := x.Named(x.unconverted(e)); object != nil && object.Pkg() == x.Pkg {
		return object.Pos()
	}
	return e.Pos()
}

func (x *finder) export() {
	for fn, params := range x.waits {
		if fn.Exported() {
			x.ExportObjectFact(fn, &Waits{params})
		}
	}
	for _, name := range x.Pkg.Scope().Names() {
		object := x.Pkg.Scope().Lookup(name)
		t := object.Type()
		if signature, ok := t.(*types.Signature); ok && signature.Results().Len() == 1 {
			t = signature.Results().At(0).Type()
		}
		if object.Exported() && kube.IsDuration(t) {
			if d := x.bareIn(object); d != nil && d.Count > 0 {
				x.ExportObjectFact(object, &Bare{d.Count})
			}
		}
	}
}
