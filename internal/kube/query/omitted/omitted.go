// Package omitted asks whether an object that lacks an optional field can really come to a dereference of it,
// as far as one package shows. What the rest of the program says is for the whole-program stage.
package omitted

import (
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// maxWork bounds the steps for one claim.
const maxWork = 50_000

// A way is that of one optional field to one dereference.
type way struct {
	query.Scope
	deref   *flow.Event
	witness query.Witness
	// steps lead from the object to the field: they are fields and elements.
	steps []*flow.Value
	// object is what the first step is selected from.
	object *flow.Value
}

// Claim returns nil if anything on the way from the witness to the dereference hints that the field is set,
// or if an earlier dereference has the claim.
func Claim(s query.Scope, deref *flow.Event, witness query.Witness) (c *claim.Claim) {
	w := &way{Scope: s, deref: deref, witness: witness, steps: Steps(witness.Value)}
	w.object = w.steps[0].Parent()
	isClaimed := func(e *flow.Event) bool {
		earlier := *w
		earlier.deref, earlier.witness.Cond = e, s.Func.And(e.Cond, s.Func.Nil(witness.Value))
		return earlier.claim() != nil
	}
	s.Func.Try(maxWork, func() {
		if !w.isShadowed(isClaimed) {
			c = w.claim()
		}
	})
	return c
}

// Steps lists the fields and elements that lead to a part of an object, from the object on.
func Steps(v *flow.Value) (steps []*flow.Value) {
	for ; v.Parent() != nil; v = v.Parent() {
		field := v.Field()
		if field != nil && field.Ghost() {
			continue
		}
		if field != nil && !model.OfAPI(field) {
			break
		}
		if steps = append(steps, v); field != nil && field.Owner.Has(model.Object) && !kube.IsTemplateSpec(field.Owner.Name) && !isEmbedded(v.Parent()) {
			break
		}
	}
	slices.Reverse(steps)
	return steps[slices.IndexFunc(steps, func(step *flow.Value) bool { return step.Field() != nil }):]
}

// isEmbedded reports whether an object is a part of another one, and so only a template.
func isEmbedded(object *flow.Value) bool {
	path := object.Path()
	return len(path) > 0 && model.OfAPI(path[len(path)-1]) && !path[len(path)-1].Owner.Has(model.List)
}

func (w *way) claim() *claim.Claim {
	c := &claim.Claim{Func: topLevel(w.Func.SSA)}
	first := w.steps[0].Field()
	if first.Owner.Has(model.Object) {
		c.Object, c.InStatus = first.Owner.Name, first.Name == kube.StatusField
	}
	for _, step := range w.steps {
		if step.Field() != nil {
			c.Path = append(c.Path, fieldOf(step))
		} else {
			c.Walked = true
		}
	}
	if c.Walked && w.picksElement() {
		if c.Walked = false; kube.IsBuiltIn(first.Owner.Name) {
			return nil // the program knows the object, so it has made it
		}
	}
	// A test that is lost may be that of a condition, of the type of a built-in union, or of what the caller passes.
	if c.Loose = w.deref.Loose; c.Loose && (c.InStatus || kube.IsBuiltIn(c.Field().Owner) && !c.Walked || w.switchesOnArgument(c)) {
		return nil
	}
	if w.serverMaySet() || c.InStatus && !w.lacksStatusOf(c) || !w.passesPredicates(c) {
		return nil
	}
	c.Branches, c.Way = w.branches(), w.lines()
	if kube.IsBuiltIn(c.Field().Owner) && w.tellsVariant(c) {
		return nil
	}
	if !w.findOrigin(c) {
		c.Role = claim.Awaits
	}
	if w.deref.Note == model.Reported && w.leavesPackage() {
		if c.Role == claim.Awaits {
			return nil
		}
		c.Role = claim.Supports
	}
	return c
}

func fieldOf(v *flow.Value) claim.Field {
	return claim.Field{Owner: v.Field().Owner.Name, Name: v.Field().Name, JSON: v.Field().JSON}
}

func topLevel(fn *ssa.Function) string {
	for fn = ssautil.Generic(fn); fn.Parent() != nil; {
		fn = ssautil.Generic(fn.Parent())
	}
	if fn.Object() == nil || strings.HasPrefix(fn.Name(), "init#") {
		return fn.Pkg.Pkg.Path() + "." + fn.Name()
	}
	return kube.Name(fn.Object())
}

// serverMaySet is true for a default that the model does not count on, unless it lies in a part of an own type.
func (w *way) serverMaySet() bool {
	field := w.witness.Value.Field()
	inOwnPart := slices.ContainsFunc(w.steps, func(step *flow.Value) bool {
		return step.Field() != nil && !kube.IsBuiltIn(step.Field().Owner.Name) && !step.Field().Owner.Has(model.Object)
	})
	return !inOwnPart && (field.Traits&model.ServerDefault != 0 || kube.IsUsuallySet(field.Owner.Name, field.Name))
}

// tellsVariant reports whether the way may tell which member of a built-in union is set. The server demands one.
func (w *way) tellsVariant(c *claim.Claim) bool {
	own := c.Field()
	return slices.ContainsFunc(c.Branches, func(b claim.Branch) bool { return b.Field.Owner == own.Owner && (b.Value != claim.Zero || !b.MayFail) }) ||
		c.Walked && slices.ContainsFunc(w.funcs(), func(f *flow.Func) bool {
			// The summary of a loop may have lost the test.
			return f.Any(flow.Compared, func(e *flow.Event) bool {
				field := e.Args[0].Field()
				return model.OfAPI(field) && field.Owner.Named(own.Owner) && field.Name != own.Name && (e.Args[1].Kind == summary.Zero || e.Args[1].Kind == summary.Const)
			})
		})
}

// findOrigin reports whether the function shows where the object comes from, and sets the phase.
func (w *way) findOrigin(c *claim.Claim) bool {
	root, fn := w.witness.Value.Root(), w.Func.SSA
	switch {
	case root.Kind == summary.Mark:
		if !model.IsDecoded(root) {
			return true
		}
		c.Phase = claim.Validating
		return kube.AnswersAdmission(fn.Signature) || kube.IsDefaultHook(fn.Name()) || kube.IsValidateHook(fn.Name())
	case root.Kind != summary.Input && w.leavesPackage():
		return false // neither the origin nor the loop is in sight
	case root.Kind != summary.Input || model.HolderOf(w.witness.Value) != nil:
	case w.IsHandler(w.Func) || kube.IsInformerEvent(root.Type.Name):
		return true
	case w.isSchemeDefaulter():
		c.Fills = true // a controller may run it on a stored object
		return true
	case fn.Signature.Recv() == nil:
	case c.Object == "":
		// The hooks of a part are called by those of the whole, which may have looked at it.
	case kube.IsDefaultHook(fn.Name()):
		c.Phase = claim.Defaulting
		return true
	case kube.IsValidateHook(fn.Name()):
		if !w.isOldObject(int(root.Int)) {
			c.Phase = claim.Validating
		}
		return true
	case kube.IsReconcileHook(fn.Name()):
		return true
	}
	// A caller may have tested a field, but hardly that of each element.
	c.Given = true
	return c.Walked
}

func (w *way) isSchemeDefaulter() bool {
	_, passed := w.Calls.Escapes(w.Func.SSA)
	return slices.ContainsFunc(passed, func(arg calls.Argument) bool {
		return arg.Callee.Object() != nil && kube.TakesDefaulter(arg.Callee.Object())
	})
}

// isOldObject reports whether an input of a validating hook is the stored object.
func (w *way) isOldObject(input int) bool {
	fn := w.Func.SSA
	if fn.Name() != kube.ValidateUpdateMethod {
		return fn.Name() == kube.ValidateDeleteMethod
	}
	// The hook takes the old and the new one last, or is a method of the new one and takes the old.
	return input > 0 && input == max(len(fn.Params)-2, 1)
}

func (w *way) leavesPackage() bool { return w.deref.Steps().Innermost().Site.Remote != nil }

// picksElement reports whether an element on the way is taken by a constant index, and not by a loop.
// In another package, a loop shows only by its test of the length.
func (w *way) picksElement() bool {
	for i, step := range w.steps {
		if step.Field() != nil {
			continue
		}
		counts := func(p flow.Premise) bool { return mentions(p, func(v *flow.Value) bool { return v == w.steps[i-1] }) }
		if w.leavesPackage() && !slices.ContainsFunc(w.Func.Premises(w.deref.Cond), counts) ||
			slices.ContainsFunc(w.funcs(), func(f *flow.Func) bool { return w.picksIn(f.SSA, step.Type) }) {
			return true
		}
	}
	return false
}

// picksIn reports whether a function indexes such a list by a constant on the way, or never in a loop.
func (w *way) picksIn(fn *ssa.Function, element *flow.Type) bool {
	picks, walks := false, false
	for instr := range ssautil.Instrs(fn) {
		address, ok := instr.(*ssa.IndexAddr)
		if !ok {
			continue
		}
		list, isList := address.X.Type().Underlying().(*types.Slice)
		_, isConstant := address.Index.(*ssa.Const)
		switch at := fn.Prog.Fset.Position(address.Pos()); {
		case !isList || !element.Named(kube.TypeName(list.Elem())):
		case isConstant && slices.Contains(w.lines(), lineOf(at)):
			return true
		default:
			picks, walks = picks || isConstant, walks || !isConstant
		}
	}
	return picks && !walks
}

func lineOf(at token.Position) claim.Line {
	return claim.Line{File: filepath.Base(at.Filename), Number: at.Line}
}

func (w *way) lines() (lines []claim.Line) {
	for step := w.deref.Steps(); step != nil; step = step.Inner {
		at := w.Func.SSA.Prog.Fset.Position(step.Site.Pos)
		if step.Site.Remote != nil {
			at = *step.Site.Remote
		}
		lines = append(lines, lineOf(at))
	}
	return lines
}

// funcs lists the functions of this package that the way leads through.
func (w *way) funcs() []*flow.Func {
	funcs := []*flow.Func{w.Func}
	for step := w.deref.Trail; step != nil && step.Site.Remote == nil; step = step.Inner {
		if f := w.FuncAt(step.Site.Pos); f != nil && !slices.Contains(funcs, f) {
			funcs = append(funcs, f)
		}
	}
	return funcs
}
