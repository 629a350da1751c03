package model

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// NeverNil is the Text of a Failed mark in the empty object that a typed client returns.
const NeverNil = "never nil"

// Relies implements flow.Library. The program relies on an object if it acts on its identity or its spec.
func (l *Library) Relies(place *flow.Value, loaded ssa.Value) bool {
	for place.Kind == summary.Choice {
		place = place.Args[0]
	}
	field := place.Field()
	if !OfAPI(field) || field.Type.Is(summary.Int) || field.Type.Is(summary.Bool) || field.Type.Is(summary.Pointer) || field.Type.Is(summary.Map) {
		return false
	}
	// An empty pod spec, say, is how programs tell a builder that there is no current one.
	if t := field.Type; t.Is(summary.Struct) && kube.IsBuiltIn(t.Name) || t.Is(summary.Slice) && t.Elem != nil && kube.IsBuiltIn(t.Elem.Name) {
		return false
	}
	top := place
	for top.Parent().Kind == summary.Address && OfAPI(top.Parent().Field()) && !top.Field().Owner.Has(Object) {
		top = top.Parent()
	}
	identity := field.Owner.Named(kube.ObjectMeta) && (field.Name == NameField.Name || field.Name == uidField.Name)
	return (identity || top.Field().Name == kube.SpecField) && relied(loaded)
}

// relied reports whether v is acted on before the next branch, and not only tested or logged.
func relied(v ssa.Value) bool {
	block := v.(ssa.Instruction).Block()
	seen := map[ssa.Value]bool{}
	var acted func(v ssa.Value) bool
	acted = func(v ssa.Value) bool {
		if seen[v] || v.Referrers() == nil {
			return false
		}
		seen[v] = true
		return slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
			if _, ranged := user.(*ssa.IndexAddr); ranged && len(seen) == 1 {
				return true
			}
			if user.Block() != block {
				return false
			}
			switch user := user.(type) {
			case *ssa.MakeInterface, *ssa.ChangeType, *ssa.Convert, *ssa.Slice:
				return acted(user.(ssa.Value))
			case *ssa.UnOp:
				return acted(user)
			case *ssa.BinOp:
				return user.Op == token.ADD && acted(user)
			case *ssa.Store:
				if user.Val != v {
					return false
				}
				variable := ssautil.Variable(user.Addr)
				return variable == nil || acted(variable)
			case *ssa.Call:
				return actsOn(user, acted)
			case *ssa.MapUpdate, *ssa.Lookup, *ssa.Send, *ssa.Go:
				return true
			}
			return false
		})
	}
	return acted(v)
}

func actsOn(call *ssa.Call, acted func(ssa.Value) bool) bool {
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		return builtin.Name() == "append" || builtin.Name() == "delete"
	}
	switch callee := ssautil.Callee(&call.Call); {
	case callee == nil:
	case kube.Reports(callee):
		return false
	case kube.OnlyReads(callee) && !kube.IsKeeper(callee):
		return acted(call)
	}
	return true
}

// isTakenToSucceed reports whether a call gets only constants and empty literals, and its error is discarded.
// It ends the same way each time, and the program knows which.
func (m modelled) isTakenToSucceed() bool {
	call, ok := m.Instr.(*ssa.Call)
	if !ok || m.Signature.Results().Len() < 2 || !kube.ReturnsError(m.Signature) || call.Call.IsInvoke() || len(call.Call.Args) == 0 {
		return false
	}
	if _, named := call.Call.Value.(*ssa.Function); !named || slices.ContainsFunc(*call.Referrers(), func(user ssa.Instruction) bool {
		result, ok := user.(*ssa.Extract)
		return !ok || result.Index == m.Signature.Results().Len()-1 && len(*result.Referrers()) > 0
	}) {
		return false
	}
	return !slices.ContainsFunc(call.Call.Args, func(arg ssa.Value) bool {
		switch arg.(type) {
		case *ssa.Const:
			return false
		case *ssa.MakeMap, *ssa.Alloc:
			return len(*arg.Referrers()) > 1
		}
		return true
	})
}
