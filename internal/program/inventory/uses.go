package inventory

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// generated reads the assignments of a defaulter that has no SSA.
func (r *useReader) generated(info *types.Info, decl *ast.FuncDecl, name string) {
	for node := range ast.Preorder(decl.Body) {
		assignment, ok := node.(*ast.AssignStmt)
		if !ok {
			continue
		}
		for _, target := range assignment.Lhs {
			selector, _ := target.(*ast.SelectorExpr)
			if selected := info.Selections[selector]; selected != nil {
				owner, indices := selected.Recv(), selected.Index()
				for _, index := range indices[:len(indices)-1] {
					owner = structOf(owner).Field(index).Type()
				}
				if field, ok := apiField(owner, indices[len(indices)-1]); ok {
					r.uses = append(r.uses, Use{Kind: Defaults, Func: name, Field: field, At: r.span(target.Pos(), target.End())})
				}
			}
		}
	}
}

// A useReader finds the uses in a package's SSA. It executes nothing, so it also serves where the engine does not run.
type useReader struct {
	*places
	reader typeReader
	uses   []Use
	seen   map[useKey]bool

	filters, admitters []string

	// name is that of the function being read.
	name string
}

type useKey struct {
	kind         UseKind
	name, callee string
	subject      subject
	arg          int
}

// A subject is a field, the result of a getter, or else a parameter.
type subject struct {
	field  claim.Field
	getter string
	param  int
}

func (r *useReader) add(kind UseKind, s subject, instr ssa.Instruction, modes []Mode) {
	r.addUse(Use{Kind: kind, Field: s.field, Getter: s.getter, Param: s.param, Modes: modes}, instr)
}

func (r *useReader) addUse(u Use, instr ssa.Instruction) {
	key := useKey{u.Kind, r.name, u.Callee, subject{u.Field, u.Getter, u.Param}, u.Arg}
	if r.seen[key] {
		return
	}
	r.seen[key] = len(u.Modes) == 0
	u.Func, u.At = r.name, r.span(ssautil.Pos(instr), 0)
	r.uses = append(r.uses, u)
}

func (r *useReader) function(fn *ssa.Function) {
	if kube.IsFilter(fn.Signature) && canSayNo(fn) {
		r.filters = append(r.filters, funcName(fn))
	}
	if kube.AnswersAdmission(fn.Signature) {
		r.admitters = append(r.admitters, funcName(fn))
	}
	r.name = funcName(fn)
	for instr := range ssautil.Instrs(fn) {
		switch instr := instr.(type) {
		case *ssa.Store:
			r.store(instr)
		case *ssa.BinOp:
			r.comparison(instr)
		case *ssa.FieldAddr:
			r.selection(instr)
		case *ssa.UnOp:
			r.addField(Follows, instr.X, instr)
		case *ssa.Call:
			r.call(instr)
		case *ssa.MapUpdate:
			r.addField(Collects, instr.Value, instr)
		case *ssa.Return:
			if isGetter(fn.Signature) {
				r.addField(Returns, instr.Results[0], instr)
			}
		}
	}
	for _, literal := range fn.AnonFuncs {
		r.function(literal)
	}
}

// addField adds a use of a pointer, if that is the value of a field.
func (r *useReader) addField(kind UseKind, pointer ssa.Value, instr ssa.Instruction) {
	if s, ok := subjectOf(pointer); ok && s.field.Name != "" {
		r.add(kind, s, instr, nil)
	}
}

func (r *useReader) selection(address *ssa.FieldAddr) {
	r.addField(Follows, address.X, address)
	if field, ok := apiField(address.X.Type(), address.Field); ok && field.Name == kube.StatusField && isPredicate(address.Parent().Signature) {
		r.add(Reads, subject{field: field}, address, nil)
	}
}

func (r *useReader) store(store *ssa.Store) {
	s, ok := pointerAt(store.Addr)
	if _, isVariable := store.Addr.(*ssa.Alloc); !ok && !isVariable && isMade(store.Addr) {
		r.addField(Collects, store.Val, store)
	}
	if !ok || isNil(store.Val) {
		return
	}
	kind := Stores
	if isMade(store.Addr) {
		kind = Builds
	}
	var modes []Mode
	for _, b := range branchesTo(store.Block()) {
		if tested, whenNil, ok := nilTest(b.cond); ok && tested == s && whenNil == b.taken && !refuses(b.other) {
			kind = Defaults
		}
	}
	if call, ok := store.Val.(*ssa.Call); ok && kind == Stores && takes(call, s, 3) {
		kind = Defaults
	}
	if kind != Builds {
		modes = modesOf(store.Block(), s)
	}
	r.add(kind, s, store, modes)
}

// takes reports whether v is computed from the subject, as a default that keeps what is set is.
func takes(v ssa.Value, s subject, depth int) bool {
	if own, ok := subjectOf(v); ok {
		return own == s
	}
	switch v := v.(type) {
	case *ssa.Call:
		return depth > 0 && slices.ContainsFunc(v.Call.Args, func(arg ssa.Value) bool { return takes(arg, s, depth-1) })
	case *ssa.Slice:
		list, isLiteral := v.X.(*ssa.Alloc)
		return isLiteral && slices.ContainsFunc(*list.Referrers(), func(user ssa.Instruction) bool {
			element, ok := user.(*ssa.IndexAddr)
			return ok && slices.ContainsFunc(*element.Referrers(), func(user ssa.Instruction) bool {
				store, ok := user.(*ssa.Store)
				return ok && takes(store.Val, s, depth-1)
			})
		})
	}
	return false
}

func (r *useReader) comparison(test *ssa.BinOp) {
	r.compareWhole(test.X.Type(), test)
	s, whenNil, ok := nilTest(test)
	if !ok {
		return
	}
	if r.add(Tests, s, test, nil); isPredicate(test.Parent().Signature) {
		r.add(Decides, s, test, nil)
	}
	for _, user := range *test.Referrers() {
		branch, ok := user.(*ssa.If)
		if !ok {
			if makesErrors(test.Parent()) {
				r.add(Counts, s, test, nil)
			}
			continue
		}
		for _, modes := range refusals(successor(branch, whenNil), s, maxConjuncts) {
			r.add(Demands, s, test, append(modesOf(branch.Block(), s), modes...))
		}
		if side := successor(branch, whenNil); whenNil && notes(side) {
			r.add(Notes, s, test, modesOf(side, s))
		}
		if makesErrors(test.Parent()) && counts(successor(branch, !whenNil)) {
			r.add(Counts, s, test, nil)
		}
	}
}

func (r *useReader) call(call *ssa.Call) {
	callee := call.Call.StaticCallee()
	isOwn := callee != nil && callee.Object() != nil && r.reader.isOwn(callee.Object())
	for i, arg := range call.Call.Args {
		if boxed, ok := arg.(*ssa.MakeInterface); ok {
			arg = boxed.X
		}
		if given := calls.FuncOf(arg); given != nil && callee != nil && callee.Object() != nil && kube.TakesDefaulter(callee.Object()) {
			r.admitters = append(r.admitters, funcName(given))
		}
		s, isAddress := pointerAt(arg)
		isValue := false
		if !isAddress {
			s, isValue = subjectOf(arg)
		}
		switch {
		case isAddress && !isOwn && !isMade(arg):
			r.add(Stores, s, call, modesOf(call.Block(), s))
		case isOwn && (isAddress || isValue && (s.field.Name != "" || makesErrors(callee))):
			r.addUse(Use{Kind: Passes, Field: s.field, Getter: s.getter, Param: s.param, Callee: funcName(callee), Arg: i, Modes: modesOf(call.Block(), s)}, call)
		}
	}
	r.question(call, isOwn)
	if !isOwn || !isPredicate(callee.Signature) {
		return
	}
	for _, user := range *call.Referrers() {
		if branch, ok := user.(*ssa.If); ok && (refuses(successor(branch, true)) || refuses(successor(branch, false))) {
			r.addUse(Use{Kind: Doubts, Callee: funcName(callee)}, call)
		}
	}
}

func (r *useReader) compareWhole(t types.Type, instr ssa.Instruction) {
	if union, ok := t.Underlying().(*types.Struct); ok {
		for i := range union.NumFields() {
			if field, ok := apiField(t, i); ok && pointee(union.Field(i).Type()) != nil {
				r.add(Counts, subject{field: field}, instr, nil)
			}
		}
	}
}

// question records a call that is given an API struct, and decides a branch. A library that takes
// the struct in an interface sees only its metadata, or compares it as a whole.
func (r *useReader) question(call *ssa.Call, isOwn bool) {
	if _, isScalar := call.Type().Underlying().(*types.Basic); !isOwn && !isScalar {
		return
	}
	callee := ssautil.Callee(&call.Call)
	if callee == nil || !isOwn && kube.OpOf(callee) != kube.None && !kube.Compares(callee) {
		return
	}
	for _, arg := range call.Call.Args {
		boxed, isBoxed := arg.(*ssa.MakeInterface)
		switch {
		case isBoxed && kube.Compares(callee):
			r.compareWhole(boxed.X.Type(), call)
			continue
		case isBoxed && isOwn:
			arg = boxed.X
		}
		if !isAPIStruct(arg.Type()) {
			continue
		}
		for _, side := range sidesOf(call) {
			if from, to := extent(side); from.IsValid() {
				r.uses = append(r.uses, Use{Kind: Asks, Func: r.name, Field: claim.Field{Owner: kube.TypeName(arg.Type())}, Callee: kube.Name(callee), At: r.span(from, to)})
			}
		}
	}
}

func isAPIStruct(t types.Type) bool {
	if fields := structOf(t); fields != nil && fields.NumFields() > 0 {
		_, ok := apiField(t, fields.NumFields()-1)
		return ok
	}
	return false
}
