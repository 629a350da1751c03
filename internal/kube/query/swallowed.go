package query

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A Swallowed is a return, on the failure path of one error, of another that is nil.
type Swallowed struct {
	Return *ast.ReturnStmt
	// Nil is the name of the error that is returned, and Test the comparison that found the failure.
	Nil  string
	Test token.Pos
	// Requeues is set if the Result beside it asks for another reconcile all the same.
	Requeues bool
	// Flag is the field, if any, that only success sets and a bare return leaves unset.
	Flag string
}

// SwallowedErrors lists those of the function.
func (s Scope) SwallowedErrors() (found []Swallowed) {
	f := s.Func
	if !kube.ReturnsError(f.SSA.Signature) {
		return nil
	}
	tests := slices.DeleteFunc(slices.Collect(f.All(flow.Compared)), func(e *flow.Event) bool { return failureBranch(e) == nil })
	for ret := range f.All(flow.Returned) {
		if len(tests) == 0 || ret.Repeat || !alwaysSucceeds(f, ret) {
			continue
		}
		statement := Inside[*ast.ReturnStmt](s.Package, ret.Instr.Pos())
		name := s.returnedError(statement)
		if name == "" || !passesNil(f, statement, ret) {
			continue
		}
		// The innermost failure is the one that the return is about.
		for _, test := range slices.Backward(flow.During(tests, 0, ret.Time)) {
			if !test.Repeat && failureBranch(test).Dominates(ret.Instr.Block()) {
				if !isDealtWith(f, test, ret) && !s.clears(name, test.Stand, statement.Pos()) {
					found = append(found, Swallowed{statement, name, test.Stand, requeues(f, ret), skippedFlag(f, statement, ret)})
				}
				break
			}
		}
	}
	return found
}

// failureBranch returns the block that only runs if a comparison finds an error set, or nil.
func failureBranch(test *flow.Event) *ssa.BasicBlock {
	comparison, ok := test.Instr.(*ssa.BinOp)
	if !ok || !test.Own() || test.Args[1].Kind != summary.Zero || kube.TypeName(comparison.X.Type()) != "error" {
		return nil
	}
	block := comparison.Block()
	if branch, ok := block.Instrs[len(block.Instrs)-1].(*ssa.If); !ok || branch.Cond != comparison {
		return nil
	}
	failure := block.Succs[0]
	if comparison.Op == token.EQL {
		failure = block.Succs[1]
	}
	if len(failure.Preds) > 1 {
		return nil
	}
	return failure
}

// alwaysSucceeds reports whether a return gives a nil error in each pass of a loop, which a deferred function may leave so.
func alwaysSucceeds(f *flow.Func, ret *flow.Event) bool {
	succeeds := func(e *flow.Event) bool {
		final := e.Args[len(e.Args)-1]
		return f.Overlap(e.Cond, f.Nil(final)) && f.Implies(e.Cond, f.Nil(beforeDefers(f, e)))
	}
	return succeeds(ret) && !f.Any(flow.Returned, func(e *flow.Event) bool { return e.Instr == ret.Instr && !succeeds(e) })
}

// beforeDefers returns the error of a return as it is before the deferred functions run.
func beforeDefers(f *flow.Func, ret *flow.Event) *flow.Value {
	err := ret.Args[len(ret.Args)-1]
	results := ret.Instr.(*ssa.Return).Results
	load, ok := results[len(results)-1].(*ssa.UnOp)
	if !ok {
		return err
	}
	for _, e := range slices.Backward(flow.During(f.Events, 0, ret.Time)) {
		if _, deferred := e.Instr.(*ssa.Defer); !deferred || e.Kind == flow.Deferred {
			break
		}
		if (e.Kind == flow.Write || e.Kind == flow.Havoc) && e.Args[0].Source == load.X {
			err = f.Load(e.Args[0], e.Time)
		}
	}
	return err
}

// clears reports whether the named error is set to nil between two places, which is as deliberate as returning nil.
func (s Scope) clears(name string, from, to token.Pos) bool {
	for node := range ast.Preorder(s.Func.SSA.Syntax()) {
		if assign, ok := node.(*ast.AssignStmt); ok && from < assign.Pos() && assign.Pos() < to && len(assign.Lhs) == len(assign.Rhs) {
			for i, target := range assign.Lhs {
				if s.Info().Types[assign.Rhs[i]].IsNil() && types.ExprString(target) == name {
					return true
				}
			}
		}
	}
	return false
}

// returnedError returns the name of the error variable that a statement returns or wraps, or "".
func (s Scope) returnedError(statement *ast.ReturnStmt) string {
	results := s.Func.SSA.Signature.Results()
	switch {
	case statement == nil:
		return ""
	case len(statement.Results) > 0:
		return s.errorIn(statement.Results[len(statement.Results)-1])
	case results.At(results.Len()-1).Name() == "_":
		return ""
	}
	return results.At(results.Len() - 1).Name()
}

func (s Scope) errorIn(e ast.Expr) string {
	var parts []ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.SelectorExpr:
		if kube.TypeName(s.Info().TypeOf(e)) == "error" && !s.Info().Types[e].IsNil() {
			return types.ExprString(e)
		}
	case *ast.CallExpr:
		parts = e.Args
	case *ast.CompositeLit:
		parts = e.Elts
	}
	for _, part := range parts {
		if name := s.errorIn(part); name != "" {
			return name
		}
	}
	return ""
}

// passesNil reports whether a statement returns no call, or one that is given a nil error. Another is a handler.
func passesNil(f *flow.Func, statement *ast.ReturnStmt, ret *flow.Event) bool {
	if len(statement.Results) == 0 {
		return true
	}
	call, isCall := ast.Unparen(statement.Results[len(statement.Results)-1]).(*ast.CallExpr)
	return !isCall || f.Any(flow.Called, func(e *flow.Event) bool { return e.Instr.Pos() == call.Lparen && takesNil(f, e, ret) })
}

func takesNil(f *flow.Func, call, ret *flow.Event) bool {
	isNil := func(v *flow.Value) bool { return v.Type.Named("error") && f.Implies(ret.Cond, f.Nil(v)) }
	return slices.ContainsFunc(call.Args, func(arg *flow.Value) bool {
		return isNil(arg) || arg.Type.Is(summary.Slice) && slices.ContainsFunc(f.Elements(arg, call.Time), func(c flow.Case) bool { return isNil(c.Value) })
	})
}

// isDealtWith reports whether the program tells what kind of failure it has, recovers from it, or hands it on in another way.
func isDealtWith(f *flow.Func, test, ret *flow.Event) bool {
	failure := test.Args[0]
	if slices.ContainsFunc(ret.Args[:len(ret.Args)-1], func(v *flow.Value) bool { return shows(f, v, failure, ret) }) {
		return true
	}
	unexplained := f.Surely(ret.Cond, bdd.True)
	for _, e := range flow.During(f.Events, 0, ret.Time) {
		if _, deferred := e.Instr.(*ssa.Defer); deferred {
			continue
		}
		if e.Kind == flow.Called && e.Time > test.Time && recovers(f, e, failure, ret) {
			return true
		}
		if e.Kind == flow.Called || e.Kind == flow.Compared || e.Kind == flow.Probed {
			unexplained = f.And(unexplained, f.And(e.Cond, recognises(f, e, failure, ret)).Not())
		}
	}
	return unexplained == bdd.False
}

// shows reports whether v is the failure, or is made of it, on the way to a return.
func shows(f *flow.Func, v, failure *flow.Value, ret *flow.Event) (found bool) {
	forms := []*flow.Value{failure}
	for _, c := range f.Cases(failure, ret.Cond) {
		forms = append(forms, c.Value)
	}
	f.Walk(v, ret.Time, func(part *flow.Value) bool {
		part = f.Narrow(part, ret.Cond)
		found = found || slices.Contains(forms, part.Root())
		return !found && !part.Type.Has(model.Object) && part.Kind != summary.Zero
	})
	return found
}

// recognises returns the paths on which an event finds the failure to be of one kind.
func recognises(f *flow.Func, e *flow.Event, failure *flow.Value, ret *flow.Event) flow.Cond {
	var answer *flow.Value
	switch {
	case e.Kind != flow.Called:
	case e.Call.Result == nil || e.Call.Signature.Results().Len() == 0:
		return bdd.False
	default:
		if answer = resultOf(f, e.Call, -1); !answer.Type.Is(summary.Bool) && !answer.Type.Named("error") {
			return bdd.False
		}
	}
	if e.Time < failure.Time && failure.Kind != summary.Choice || !slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return shows(f, arg, failure, ret) }) {
		return bdd.False
	}
	switch {
	case e.Kind == flow.Probed:
		return f.Holds(e.Args[1])
	case e.Kind == flow.Compared:
		return f.Equal(e.Args[0], e.Args[1])
	case !answer.Type.Is(summary.Bool):
		if takesNil(f, e, ret) || recordsStatus(f, e) {
			return bdd.False
		}
		return f.Nil(answer)
	case e.Call.Callee != nil && slices.Contains([]kube.Op{kube.IsNotFound, kube.IsOtherReason, kube.IsError}, kube.OpOf(e.Call.Callee)):
		return f.Holds(answer)
	}
	// Another predicate may as well ask whether the failure is harmless as whether it is fatal.
	return bdd.True
}

// recovers reports whether a call after the failure is known to have worked at a return, and may be a second way to the same end.
func recovers(f *flow.Func, call *flow.Event, failure *flow.Value, ret *flow.Event) bool {
	err := model.ErrorOf(f, call.Call)
	if err == nil || !f.Overlap(call.Cond, ret.Cond) || f.Implies(call.Cond, f.Nil(err)) || f.Overlap(f.And(call.Cond, ret.Cond), f.Nil(err).Not()) {
		return false
	}
	return !recordsStatus(f, call) && !slices.ContainsFunc(call.Args, func(arg *flow.Value) bool { return shows(f, arg, failure, ret) })
}

func recordsStatus(f *flow.Func, call *flow.Event) bool {
	return f.Any(model.Requested, func(e *flow.Event) bool { return e.Instr == call.Instr && model.RequestOf(f, e).WritesStatus() })
}

func requeues(f *flow.Func, ret *flow.Event) bool {
	if !returnsResult(f.SSA.Signature) {
		return false
	}
	again := f.Part(ret.Args[0], &flow.Field{Name: kube.RequeueField, Type: &flow.Type{Shape: summary.Bool}})
	return f.Implies(ret.Cond, f.Holds(again)) || hasDelay(f, f.Part(ret.Args[0], delayField), ret.Cond)
}

// skippedFlag names a boolean field of the caller's that a bare return leaves unset, and that is set only on the way to success.
func skippedFlag(f *flow.Func, statement *ast.ReturnStmt, ret *flow.Event) string {
	if len(statement.Results) > 0 {
		return ""
	}
	for set := range f.All(flow.Write) {
		flag, v := set.Args[0], set.Args[1]
		if flag.Root().Kind != summary.Input || flag.Field() == nil || v.Kind != summary.Truth || v.Cond != bdd.True || f.Overlap(set.Cond, ret.Cond) {
			continue
		}
		mayFail := func(e *flow.Event) bool {
			return f.Overlap(f.And(e.Cond, set.Cond), f.Nil(e.Args[len(e.Args)-1]).Not())
		}
		if !f.Any(flow.Returned, mayFail) {
			return flag.Field().Name
		}
	}
	return ""
}
