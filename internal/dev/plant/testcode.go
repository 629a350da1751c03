package main

import (
	"go/ast"
	"regexp"
)

// Test code is not told by ctrlvet's own rule: a bug in a file that it wrongly hides is a miss.
var (
	testPath    = regexp.MustCompile(`(^|[/_-])(tests?|testing\w*|test(data|env|framework|helpers?|lib|utils?)|envtest|e2e|fakes?|fixtures?|mocks?)[/_.-]`)
	testLibrary = regexp.MustCompile(`^(testing$|github\.com/(onsi|stretchr/testify)/)`)
)

func (c *code) usesTestLibrary(declaration ast.Node) bool {
	for node := range ast.Preorder(declaration) {
		id, _ := node.(*ast.Ident)
		if used := c.Uses[id]; used != nil && used.Pkg() != nil && testLibrary.MatchString(used.Pkg().Path()) {
			return true
		}
	}
	return false
}
