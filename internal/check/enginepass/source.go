package enginepass

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// maxGeneratedSize is the size in bytes of the largest generated body that is executed.
// Getters fit; the rest of generated code is most of many packages, and is never reported.
const maxGeneratedSize = 200

// A source is a package in SSA form.
type source struct {
	pkg *ssa.Package
	// funcs are the functions with a body, each followed by its literals.
	funcs          []*ssa.Function
	generated      map[*ssa.Function]bool
	generatedFiles []*ast.File
}

// build does without the buildssa pass, which would have hosts build every dependency too.
func build(pass *analysis.Pass, tests bool) (s *source, err error) {
	program := ssa.NewProgram(pass.Fset, ssa.BuildSerially)
	for _, imported := range pass.Pkg.Imports() {
		program.CreatePackage(imported, nil, nil, true)
	}
	// The builder looks up a file's language version by the file's identity.
	info := *pass.TypesInfo
	info.FileVersions = map[*ast.File]string{}
	var files, generatedFiles []*ast.File
	var decls []*ast.FuncDecl
	generated := map[*ast.FuncDecl]bool{}
	for _, file := range pass.Files {
		isGenerated := ast.IsGenerated(file) && !suppress.FromCgo(file)
		if isGenerated {
			generatedFiles = append(generatedFiles, file)
		}
		unwanted := !tests && ssautil.InTestFile(pass.Fset, file.Package)
		kept := *file
		kept.Decls = slices.Clone(file.Decls)
		for i, decl := range kept.Decls {
			switch fn, ok := decl.(*ast.FuncDecl); {
			case !ok || fn.Body == nil:
			case unwanted || isGenerated && (fn.Body.End()-fn.Body.Pos() > maxGeneratedSize || kube.IsCopyMethod(fn.Name.Name)):
				kept.Decls[i] = &ast.FuncDecl{Recv: fn.Recv, Name: fn.Name, Type: fn.Type}
			default:
				decls, generated[fn] = append(decls, fn), isGenerated
			}
		}
		files, info.FileVersions[&kept] = append(files, &kept), pass.TypesInfo.FileVersions[file]
	}
	pkg := program.CreatePackage(pass.Pkg, files, &info, false)
	if err := flow.Contain(pkg.Build); err != nil {
		return nil, err
	}
	s = &source{pkg: pkg, generatedFiles: generatedFiles, generated: map[*ssa.Function]bool{}}
	for _, literal := range pkg.Func("init").AnonFuncs {
		if tests || !ssautil.InTestFile(pass.Fset, literal.Pos()) {
			s.add(literal, false)
		}
	}
	for _, decl := range decls {
		if object, ok := info.Defs[decl.Name].(*types.Func); ok {
			s.add(program.FuncValue(object), generated[decl])
		}
	}
	return s, nil
}

func (s *source) add(fn *ssa.Function, generated bool) {
	if fn == nil || len(fn.Blocks) == 0 {
		return
	}
	s.funcs, s.generated[fn] = append(s.funcs, fn), generated
	for _, literal := range fn.AnonFuncs {
		s.add(literal, generated)
	}
}

func (s *source) isGenerated(name *types.TypeName) bool {
	return name.Pkg() == s.pkg.Pkg && slices.ContainsFunc(s.generatedFiles, func(file *ast.File) bool { return file.FileStart <= name.Pos() && name.Pos() < file.FileEnd })
}
