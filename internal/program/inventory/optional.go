package inventory

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// Optional is what a package does with the pointer fields of API types.
type Optional struct {
	Uses  []Use
	Rules []Rule
	// Filters name the functions that may decide which events a controller gets, and Webhooks those that answer admission requests.
	Filters, Webhooks []string
}

// A Use is one thing that a function does with a field, or with a parameter that may be given one.
type Use struct {
	Kind UseKind
	// Func is named as in Code.
	Func string
	// Field has no name if the use is of the parameter Param, which counts from the receiver or else the first.
	Field claim.Field
	Param int
	// Callee and Arg are those of a use that Passes.
	Callee string
	Arg    int
	// Modes are what holds of other fields wherever the use happens.
	Modes []Mode
	At    Span
}

// A UseKind says what is done.
type UseKind uint8

// The kinds of use.
const (
	Builds   UseKind = iota // it is set in a struct that the function has made
	Stores                  // it is set in any other, or its address is given away
	Defaults                // it is set if it is nil
	Demands                 // an error is made if it is nil
	Counts                  // it is counted among the members of a union by a function that makes errors, or its struct is compared
	Tests                   // it is compared with nil
	Decides                 // it is compared with nil, in a function whose one result is a boolean
	Follows                 // it is dereferenced
	Passes                  // it is an argument
	Doubts                  // an error is made on one answer of the predicate Callee; there is no Field
	Asks                    // a branch rests on what Callee says of a struct, which is the Field's owner; At spans one side of it
	Reads                   // the field is the status, and such a function looks at it
)

// A Mode is the outcome of a test. Within names the structs on the way to its field.
type Mode struct {
	claim.Test
	Passes bool
	Within []string
}

// A Rule is a marker that validates a struct, or the field of it that is named.
type Rule struct {
	Owner, Field string
	// Text is CEL, or else a list of members of which one must be set, spelled as CEL would.
	Text string
	At   Span
}

func readOptional(pass *analysis.Pass, pkg *ssa.Package, places *places) (o Optional) {
	r := &useReader{places: places, reader: typeReader{pass: pass, own: map[*types.Package]bool{}}, seen: map[useKey]bool{}}
	for _, literal := range pkg.Func("init").AnonFuncs {
		r.function(literal)
	}
	for _, file := range pass.Files {
		if isTest(pass.Fset.Position(file.Package).Filename) {
			continue
		}
		o.Rules = append(o.Rules, rulesOf(pass, file, places)...)
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && !kube.IsCopyMethod(decl.Name.Name) {
				object, _ := pass.TypesInfo.Defs[decl.Name].(*types.Func)
				if fn := pkg.Prog.FuncValue(object); fn != nil && len(fn.Blocks) > 0 {
					r.function(fn)
				} else if fn != nil && decl.Body != nil && IsDefaulter(fn.Name()) {
					r.generated(pass.TypesInfo, decl, funcName(fn))
				}
			}
		}
	}
	o.Uses, o.Filters, o.Webhooks = r.uses, r.filters, r.webhooks
	return o
}

// IsDefaulter reports whether a function's name says that it fills in an object.
func IsDefaulter(name string) bool {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	return strings.Contains(name, "default") || strings.Contains(name, "mutat")
}

func rulesOf(pass *analysis.Pass, file *ast.File, places *places) (rules []Rule) {
	for spec, list := range markers.OfTypes(file) {
		fields, ok := spec.Type.(*ast.StructType)
		if !ok {
			continue
		}
		add := func(field string, list []markers.Marker) {
			for _, marker := range list {
				if text := markers.Demand(marker); text != "" {
					rules = append(rules, Rule{pass.Pkg.Path() + "." + spec.Name.Name, field, text, places.span(marker.Comment.Pos(), marker.Comment.End())})
				}
			}
		}
		add("", list)
		for field, list := range markers.OfFields(file, fields) {
			name := ""
			if len(field.Names) > 0 {
				name = field.Names[0].Name
			}
			add(name, list)
		}
	}
	return rules
}

// apiField describes the index-th field of a struct, or of what a pointer points to, if it is sent as JSON.
func apiField(owner types.Type, index int) (field claim.Field, ok bool) {
	fields := structOf(owner)
	if fields == nil || fields.Tag(index) == "" {
		return field, false
	}
	tag, ok := reflect.StructTag(fields.Tag(index)).Lookup("json")
	name, _, _ := strings.Cut(tag, ",")
	return claim.Field{Owner: kube.TypeName(owner), Name: fields.Field(index).Name(), JSON: name}, ok && kube.Named(owner) != nil
}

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

	filters, webhooks []string

	// name is that of the function being read.
	name string
}

type useKey struct {
	kind         UseKind
	name, callee string
	subject      subject
	arg          int
}

// A subject is a field, or else a parameter.
type subject struct {
	field claim.Field
	param int
}

func (r *useReader) add(kind UseKind, s subject, instr ssa.Instruction, modes []Mode) {
	r.addUse(Use{Kind: kind, Field: s.field, Param: s.param, Modes: modes}, instr)
}

func (r *useReader) addUse(u Use, instr ssa.Instruction) {
	key := useKey{u.Kind, r.name, u.Callee, subject{u.Field, u.Param}, u.Arg}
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
		r.webhooks = append(r.webhooks, funcName(fn))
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
			r.follow(instr.X, instr)
		case *ssa.Call:
			r.call(instr)
		}
	}
	for _, literal := range fn.AnonFuncs {
		r.function(literal)
	}
}

func (r *useReader) follow(pointer ssa.Value, instr ssa.Instruction) {
	if s, ok := subjectOf(pointer); ok && s.field.Name != "" {
		r.add(Follows, s, instr, nil)
	}
}

func (r *useReader) selection(address *ssa.FieldAddr) {
	r.follow(address.X, address)
	if field, ok := apiField(address.X.Type(), address.Field); ok && field.Name == kube.StatusField && isPredicate(address.Parent().Signature) {
		r.add(Reads, subject{field: field}, address, nil)
	}
}

func (r *useReader) store(store *ssa.Store) {
	s, ok := pointerAt(store.Addr)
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
		if s, ok := pointerAt(arg); ok && !isMade(arg) && !isOwn {
			r.add(Stores, s, call, modesOf(call.Block(), s))
		} else if s, isValue := subjectOf(arg); isOwn && (ok || isValue) {
			if !isValue {
				s, _ = pointerAt(arg)
			}
			if s.field.Name != "" || makesErrors(callee) || !isValue {
				r.addUse(Use{Kind: Passes, Field: s.field, Param: s.param, Callee: funcName(callee), Arg: i, Modes: modesOf(call.Block(), s)}, call)
			}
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
