package query

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// findRoles notes what libraries call each function for.
func (p *Package) findRoles() {
	p.roles, p.imported = map[*ssa.Function]kube.Role{}, map[*ssa.Function]*summary.Summary{}
	for _, f := range p.Funcs {
		if method, ok := f.SSA.Object().(*types.Func); ok {
			p.roles[f.SSA] = kube.MethodRole(method)
		}
	}
	for _, f := range p.Funcs {
		p.noteRegistrations(f.SSA)
	}
	for fn, uses := range p.Calls.Uses() {
		for _, use := range uses {
			p.roles[fn] |= roleOfUse(use)
		}
		if object, ok := fn.Object().(*types.Func); ok && p.roles[fn]&kube.DeleteHandler != 0 && fn.Blocks == nil {
			p.imported[fn] = p.library.Summaries(fn, object)
		}
	}
}

func roleOfUse(use calls.Use) kube.Role {
	switch instr := use.Instr.(type) {
	case ssa.CallInstruction:
		if callee := ssautil.Callee(instr.Common()); callee != nil && use.Operand != &instr.Common().Value {
			return kube.ArgumentRole(callee)
		}
	case *ssa.Store:
		return roleOfField(instr.Addr)
	}
	return 0
}

func roleOfField(address ssa.Value) kube.Role {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return kube.FieldRole(kube.TypeName(field.X.Type()), ssautil.FieldName(field))
	}
	return 0
}

// IsHandler reports whether an informer calls f with its objects.
func (p *Package) IsHandler(f *flow.Func) bool { return p.roles[f.SSA]&kube.Handler != 0 }
