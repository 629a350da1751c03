package query

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// IsSoleHolder reports whether the expression m, whose value is operand, is where its nil map belongs:
// no copy of a struct or of the map stands between it and the object that is meant.
func (p *Package) IsSoleHolder(m ast.Expr, operand ssa.Value, at Site) bool {
	f := at.Func
	switch operand := operand.(type) {
	case *ssa.ChangeType:
		return p.IsSoleHolder(m, operand.X, at)
	case *ssa.UnOp:
		if _, isVariable := ast.Unparen(m).(*ast.Ident); !isVariable {
			return p.holdsAlone(f, f.ValueOf(operand.X), at.Time, at.Cond, 0)
		}
	case *ssa.Lookup:
		if _, isEntry := ast.Unparen(m).(*ast.IndexExpr); isEntry {
			return f.Every(f.ValueOf(operand.X), at.Cond, func(c flow.Case) bool { return c.Value.Kind == summary.Fresh })
		}
	}
	name, _ := ast.Unparen(m).(*ast.Ident)
	variable, ok := p.Info().Uses[name].(*types.Var)
	if !ok || variable.Kind() != types.LocalVar && variable.Kind() != types.ResultVar || p.hasOtherName(variable, name.Pos()) {
		return false
	}
	return f.ValueOf(operand) == nil && isConst(operand) || f.ValueOf(operand) != nil && f.Every(f.ValueOf(operand), at.Cond, func(c flow.Case) bool {
		v := c.Value
		return v.Kind == summary.Fresh || v.Kind == summary.Zero && v.Text == "" && v.Tag == "" || v.Kind == summary.Copy && v.Home == nil && v.Tag != model.Detached
	})
}

func isConst(v ssa.Value) bool {
	_, ok := v.(*ssa.Const)
	return ok
}

// hasOtherName reports whether a local variable gets its map from another, or passes it on before pos.
// go/ssa has one value for all such names.
func (p *Package) hasOtherName(variable *types.Var, pos token.Pos) (has bool) {
	isMade := func(e ast.Expr) bool {
		switch e := ast.Unparen(e).(type) {
		case *ast.CallExpr:
			return !p.Info().Types[e.Fun].IsType()
		case *ast.CompositeLit:
			return true
		}
		return p.Info().Types[e].IsNil()
	}
	isShared := func(e ast.Expr) bool { return !isMade(e) }
	ast.PreorderStack(Inside[ast.Decl](p, pos), nil, func(node ast.Node, around []ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok || p.Info().ObjectOf(name) != variable {
			return true
		}
		switch parent := around[len(around)-1].(type) {
		case *ast.AssignStmt:
			if slices.Contains(parent.Lhs, ast.Expr(name)) {
				has = has || slices.ContainsFunc(parent.Rhs, isShared)
			} else {
				has = has || name.Pos() < pos
			}
		case *ast.ValueSpec:
			has = has || slices.ContainsFunc(parent.Values, isShared)
		case *ast.RangeStmt:
			has = has || parent.X != name
		case *ast.CallExpr:
			has = has || name.Pos() < pos && !p.Info().Types[parent.Fun].IsBuiltin()
		case *ast.IndexExpr, *ast.BinaryExpr, *ast.Field, *ast.ReturnStmt:
		default:
			has = has || name.Pos() < pos
		}
		return true
	})
	return has
}

// holdsAlone is IsSoleHolder for an address, at one time.
func (p *Package) holdsAlone(f *flow.Func, address *flow.Value, time int, under flow.Cond, depth int) bool {
	const deepest = 8
	return address != nil && depth < deepest && f.Every(address, under, func(c flow.Case) bool {
		place, object := c.Value, c.Value.Object()
		root := object.Root()
		for root.Kind == summary.Blur || root.Kind == summary.Echo {
			root = root.Args[0].Root()
		}
		switch {
		case place.Kind == summary.Zero:
			return true
		case root.Marked(model.Cached), root.Kind == summary.Input && p.IsHandler(f):
			return false
		case isSentLater(f, object, time):
			return true
		case p.wasOverwritten(f, place, time, c.Cond):
			return false
		case root.Kind == summary.Input:
			return root == object.Root() && p.callersHoldAlone(f, place, depth)
		case object.Kind == summary.Fresh:
			return (object.Source != nil || p.isMadeBy(f, place, object.Time, c.Cond, f.Before(object.Time))) && !wasCopied(f, place, time)
		case root.Kind == summary.Copy:
			return root.Tag != flow.Shallow
		}
		return root.Marked(model.Fetched)
	})
}

// isSentLater reports whether an object goes to the server, which is all that a change to it is for.
func isSentLater(f *flow.Func, object *flow.Value, time int) bool {
	return slices.ContainsFunc(flow.During(f.Events, time, f.Now()), func(e *flow.Event) bool {
		return e.Kind == model.Requested && e.Args[0] == object && e.Note != model.Get && e.Note != model.Delete
	})
}

// wasOverwritten reports whether an assignment may have brought a nil map from elsewhere to place.
func (p *Package) wasOverwritten(f *flow.Func, place *flow.Value, time int, under flow.Cond) bool {
	return slices.ContainsFunc(flow.During(f.Events, 0, time), func(e *flow.Event) bool {
		if e.Kind != flow.Write && e.Kind != flow.Foreign || !flow.Covers(e.Args[0], place) || !f.Overlap(e.Cond, under) {
			return false
		}
		return !p.isMadeBy(f, place, e.Time+1, f.And(e.Cond, under), e)
	})
}

// isMadeBy reports whether each nil that place has at the given time is made in the statement of an event.
func (p *Package) isMadeBy(f *flow.Func, place *flow.Value, time int, under flow.Cond, e *flow.Event) bool {
	if e == nil {
		return false
	}
	stmt := Inside[ast.Stmt](p, ssautil.Pos(e.Instr))
	if _, isLoop := stmt.(*ast.RangeStmt); isLoop || stmt == nil {
		return false
	}
	v := f.Load(place, time)
	return f.Every(v, f.And(under, f.Nil(v)), func(c flow.Case) bool {
		origin := c.Value.Root().Trail
		return origin != nil && stmt.Pos() <= origin.Site.Pos && origin.Site.Pos < stmt.End()
	})
}

// wasCopied reports whether the map at place, or a struct around it, has been put in another place too.
func wasCopied(f *flow.Func, place *flow.Value, time int) bool {
	path := place.Path()
	return slices.ContainsFunc(flow.During(f.Events, 0, time), func(e *flow.Event) bool {
		if e.Kind != flow.Write || flow.Covers(e.Args[0], place) {
			return false
		}
		if literal, ok := e.Args[0].Object().Source.(*ssa.Alloc); ok && literal.Comment == "varargs" && !literal.Heap {
			return false
		}
		v := f.Stored(e)
		if i := slices.IndexFunc(path, func(field *flow.Field) bool { return v.Type.Is(summary.Struct) && field.Owner.Name == v.Type.Name }); i >= 0 {
			v = f.Part(v, path[i:]...)
		}
		held := f.Cases(f.Load(place, e.Time), e.Cond)
		return v.Type.Is(summary.Map) && slices.ContainsFunc(f.Cases(v, e.Cond), func(c flow.Case) bool {
			return c.Value.Kind != summary.Fresh && slices.ContainsFunc(held, func(h flow.Case) bool { return h.Value == c.Value })
		})
	})
}

// callersHoldAlone asks the same of what the package's functions pass for the input that place is reached from.
func (p *Package) callersHoldAlone(f *flow.Func, place *flow.Value, depth int) bool {
	index, sites := int(place.Root().Int), p.CallsOf(f.SSA)
	holds := func(caller *flow.Func, arg *flow.Value, time int, under flow.Cond) bool {
		return arg != nil && p.holdsAlone(caller, caller.Rebase(place, arg, time), time, under, depth+1)
	}
	if captured := index - len(f.SSA.Params); captured >= 0 {
		parent := p.Record(f.SSA.Parent())
		return parent != nil && !slices.ContainsFunc(*f.SSA.Referrers(), func(user ssa.Instruction) bool {
			closure, ok := user.(*ssa.MakeClosure)
			made := parent.ValueOf(closure)
			return !ok || made == nil || !holds(parent, made.Args[captured], made.Time, made.Cond)
		})
	}
	// What a helper hands to a function value is out of sight.
	if len(sites) == 0 && (f.SSA.Parent() != nil || !f.Open() && !f.SSA.Object().Exported()) {
		return false
	}
	return !slices.ContainsFunc(sites, func(call Site) bool {
		return len(call.Args) != len(f.SSA.Params) || call.Func != f && !holds(call.Func, call.Args[index], call.Time, call.Cond)
	})
}
