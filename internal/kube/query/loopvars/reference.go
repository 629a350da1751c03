package loopvars

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// go/ssa has no instruction for &v, so the expression that took an address is looked up in the
// syntax: in the statement where it escapes, and in the assignments to the locals that this names.

// A search looks for the references that best match an address.
type search struct {
	*Variable
	// path leads from the variable to the address.
	path     []string
	followed map[token.Pos]bool
	found    []ast.Expr
	// depth is the number of fields that the found references select.
	depth int
}

func (e escape) references(p *query.Package) []ast.Expr {
	r := &search{Variable: e.variable, followed: map[token.Pos]bool{}}
	for _, field := range e.address.Path() {
		r.path = append(r.path, field.Name)
	}
	switch instr := e.Instr.(type) {
	case *ssa.Phi:
		r.follow(instr.Pos())
	case *ssa.Call:
		call, ok := p.NodeAt(ssautil.Pos(instr)).(*ast.CallExpr)
		if !ok {
			return nil
		}
		// What escapes from a literal that is called on the spot does so inside it.
		if literal, ok := call.Fun.(*ast.FuncLit); ok {
			r.inspect(literal.Body)
		}
		if len(r.found) == 0 {
			r.inspect(call)
		}
	case *ssa.Select:
		for _, state := range instr.States {
			r.inspect(query.Inside[ast.Stmt](p, state.Pos))
		}
	default:
		r.inspect(query.Inside[ast.Stmt](p, ssautil.Pos(instr)))
	}
	return r.found
}

func (r *search) inspect(within ast.Node) {
	if within == nil {
		return
	}
	ast.Inspect(within, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GoStmt:
			r.inspect(node.Call)
			return false
		case *ast.DeferStmt:
			r.inspect(node.Call)
			return false
		case *ast.FuncLit:
			r.inspectCaptures(node)
			return false
		case *ast.IndexExpr:
			return true
		case ast.Expr:
			// A number or a string holds no address.
			if t := r.info.TypeOf(node); t != nil && node != within && isBasic(t) {
				return false
			}
			r.inspectOperand(node)
		}
		return true
	})
}

func isBasic(t types.Type) bool {
	_, ok := t.Underlying().(*types.Basic)
	return ok
}

func (r *search) inspectCaptures(literal *ast.FuncLit) {
	if r.mentions(literal, r.info.Defs[r.Name]) {
		r.consider(literal, r.Name)
		return
	}
	for node := range ast.Preorder(literal) {
		if name, ok := node.(*ast.Ident); ok {
			r.inspectOperand(name)
		}
	}
}

func (r *search) inspectOperand(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Ident:
		if local := r.info.Uses[e]; local != nil && r.encloses(local.Pos()) {
			r.follow(local.Pos())
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			r.consider(e, e.X)
			if root, _ := r.split(e.X, true); root != nil && r.encloses(root.Pos()) {
				r.follow(root.Pos())
			}
		}
	case *ast.SliceExpr:
		if _, isArray := r.info.TypeOf(e.X).Underlying().(*types.Array); isArray {
			r.consider(e, e.X)
		}
	case *ast.SelectorExpr:
		if selection := r.info.Selections[e]; selection != nil && selection.Kind() == types.MethodVal {
			if _, byAddress := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer); byAddress {
				r.consider(e, e.X)
			}
		}
	}
}

// follow inspects what the loop's body puts in the variable declared at pos, or in a part of it.
func (r *search) follow(pos token.Pos) {
	if r.followed[pos] {
		return
	}
	r.followed[pos] = true
	assign := func(targets, values []ast.Expr) {
		for i, target := range targets {
			if root, _ := r.split(target, true); root != nil && root.Pos() == pos && len(values) > 0 {
				r.inspect(values[min(i, len(values)-1)])
			}
		}
	}
	ast.PreorderStack(r.Body, nil, func(node ast.Node, around []ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			return !r.leaves(node, around)
		case *ast.AssignStmt:
			assign(node.Lhs, node.Rhs)
		case *ast.ValueSpec:
			for i, name := range node.Names {
				assign([]ast.Expr{name}, node.Values[min(i, max(len(node.Values)-1, 0)):])
			}
		case *ast.ExprStmt:
			if call, ok := node.X.(*ast.CallExpr); ok {
				if root, _ := r.split(call.Fun, true); root != nil && root.Pos() == pos {
					r.inspect(call)
				}
			}
		}
		return true
	})
}

// leaves reports whether a block of the loop's body always ends the loop.
func (r *search) leaves(block *ast.BlockStmt, around []ast.Node) bool {
	if block == r.Body || len(block.List) == 0 || slices.ContainsFunc(block.List, continues) {
		return false
	}
	branch, isBranch := block.List[len(block.List)-1].(*ast.BranchStmt)
	return isBranch && branch.Tok == token.BREAK && branch.Label == nil && !slices.ContainsFunc(around, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.CaseClause, *ast.CommClause:
			return true
		}
		return false
	})
}

func continues(stmt ast.Stmt) bool {
	for node := range ast.Preorder(stmt) {
		if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok != token.BREAK {
			return true
		}
	}
	return false
}

// consider notes a reference to operand, if that holds the address and no found one comes closer.
func (r *search) consider(reference, operand ast.Expr) {
	root, fields := r.split(operand, false)
	if root != r.info.Defs[r.Name] || len(fields) < r.depth || !isSubsequence(fields, r.path) {
		return
	}
	if len(fields) > r.depth {
		r.found, r.depth = nil, len(fields)
	}
	r.found = append(r.found, reference)
}

// isSubsequence allows for the embedded fields that a selector leaves out.
func isSubsequence(fields, path []string) bool {
	for _, field := range fields {
		i := slices.Index(path, field)
		if i < 0 {
			return false
		}
		path = path[i+1:]
	}
	return true
}

// split returns the variable that e is selected from, and the fields on the way.
// Unless indirect is set, the way must not pass a pointer, a map or a slice.
func (r *search) split(e ast.Expr, indirect bool) (types.Object, []string) {
	var operand ast.Expr
	var field []string
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return r.info.ObjectOf(e), nil
	case *ast.SelectorExpr:
		operand, field = e.X, []string{e.Sel.Name}
	case *ast.IndexExpr:
		operand = e.X
	default:
		return nil, nil
	}
	if t := r.info.TypeOf(operand); t != nil && !indirect {
		switch t.Underlying().(type) {
		case *types.Pointer, *types.Map, *types.Slice:
			return nil, nil
		}
	}
	root, fields := r.split(operand, indirect)
	return root, append(fields, field...)
}
