package inventory

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// A syntaxIndex finds expressions by the one position that SSA keeps of each.
type syntaxIndex struct {
	calls map[token.Pos]*ast.CallExpr
	at    map[token.Pos]ast.Node
	// predicates are the literals of the generation predicate, which as empty structs leave no position in SSA.
	predicates []*ast.CompositeLit
	generated  []*ast.File
}

func indexSyntax(pass *analysis.Pass) syntaxIndex {
	index := syntaxIndex{calls: map[token.Pos]*ast.CallExpr{}, at: map[token.Pos]ast.Node{}}
	for _, file := range pass.Files {
		if ast.IsGenerated(file) || hasStandardHeader(file) {
			index.generated = append(index.generated, file)
		}
		if hasStandardHeader(file) {
			continue
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				index.calls[node.Lparen] = node
			case *ast.KeyValueExpr:
				index.at[node.Colon] = node
			case *ast.CompositeLit:
				index.at[node.Lbrace] = node
				if len(node.Elts) == 0 && kube.IsGenerationPredicate(kube.TypeName(pass.TypesInfo.TypeOf(node))) {
					index.predicates = append(index.predicates, node)
				}
			}
		}
	}
	return index
}

// calleeStart is at the method's name, so that each call of a chain has a line of its own.
func calleeStart(call *ast.CallExpr) token.Pos {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		if _, chained := selector.X.(*ast.CallExpr); chained {
			return selector.Sel.Pos()
		}
	}
	return call.Pos()
}

// predicateOf returns the literal that an instruction converts: the one in the next call that has any, or else the last before it.
func (s syntaxIndex) predicateOf(conversion ssa.Instruction) *ast.CompositeLit {
	within := conversion.Parent().Syntax()
	before := token.NoPos
	passed := false
	for _, instr := range conversion.Block().Instrs {
		if passed = passed || instr == conversion; passed && s.calls[instr.Pos()] != nil {
			before = s.calls[instr.Pos()].Rparen
			break
		}
	}
	var last *ast.CompositeLit
	for _, literal := range s.predicates {
		if within != nil && within.Pos() <= literal.Pos() && literal.End() <= within.End() && (last == nil || literal.Pos() < before) {
			last = literal
		}
	}
	return last
}

func (s syntaxIndex) isGenerated(pos token.Pos) bool {
	return slices.ContainsFunc(s.generated, func(file *ast.File) bool { return file.FileStart <= pos && pos <= file.FileEnd })
}
