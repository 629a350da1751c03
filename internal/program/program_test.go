package program_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ctrlvet": func() { os.Exit(cli.Main(os.Args[1:], analyzers.All(), "")) }})
}

// TestScripts runs the command on the operators in testdata, each in the module example.com/libraries.
func TestScripts(t *testing.T) {
	goEnv, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "go", "-C", libraries, "list", "-deps", ".").CombinedOutput(); err != nil {
		t.Fatalf("downloading the libraries: %v\n%s", err, out)
	}
	dirs, cache := strings.Split(string(goEnv), "\n"), t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOMODCACHE="+dirs[0], "GOCACHE="+dirs[1], "GOPROXY=off", "GOWORK=off", "GOFLAGS=-mod=mod", "GOTOOLCHAIN=local", "CTRLVET_CACHE="+cache)
			return completeModule(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"wants": wants, "replace": replace, "status": status},
	})
}

const libraries = "../../testdata/libraries"

// packages are those that the operators may use without importing them.
var packages = strings.Fields(`context errors flag net/http os time
	appsv1=k8s.io/api/apps/v1 batchv1=k8s.io/api/batch/v1 corev1=k8s.io/api/core/v1 networkingv1=k8s.io/api/networking/v1
	metav1=k8s.io/apimachinery/pkg/apis/meta/v1 k8s.io/apimachinery/pkg/apis/meta/v1/unstructured k8s.io/apimachinery/pkg/runtime
	k8s.io/apimachinery/pkg/runtime/schema k8s.io/apimachinery/pkg/types k8s.io/client-go/kubernetes k8s.io/client-go/informers
	k8s.io/client-go/rest k8s.io/client-go/tools/clientcmd k8s.io/client-go/tools/record clientgoscheme=k8s.io/client-go/kubernetes/scheme
	k8s.io/client-go/dynamic ctrl=sigs.k8s.io/controller-runtime sigs.k8s.io/controller-runtime/pkg/client sigs.k8s.io/controller-runtime/pkg/builder
	sigs.k8s.io/controller-runtime/pkg/predicate sigs.k8s.io/controller-runtime/pkg/controller/controllerutil github.com/spf13/cobra
	apierrors=k8s.io/apimachinery/pkg/api/errors authorizationv1=k8s.io/api/authorization/v1 k8s.io/utils/ptr
	example.com/libraries/api example.com/libraries/work`)

// completeModule adds go.mod, and to the package clause of each file its imports.
func completeModule(dir string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(libraries, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return eachGoFile(dir, func(name, source string) error {
		var imports string
		for _, entry := range packages {
			local, path, named := strings.Cut(entry, "=")
			if !named {
				local, path = filepath.Base(entry), entry
			}
			if regexp.MustCompile(`[^\w.]` + local + `\.[A-Z]`).MatchString(source) {
				imports += fmt.Sprintf("; import %s %q", local, path)
			}
		}
		return os.WriteFile(name, regexp.MustCompile(`(?m)^package \w+`).ReplaceAll([]byte(source), []byte("${0}"+imports)), 0o666)
	})
}

func eachGoFile(dir string, visit func(name, source string) error) error {
	return filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" {
			return err
		}
		source, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		return visit(name, string(source))
	})
}

var (
	wantComment = regexp.MustCompile(`// want (below )?(.+)$`)
	printed     = regexp.MustCompile(`(?m)^(\S+:\d+):\d+: .* \((\w+)(?:/\w+)?\)$`)
)

// wants [ARGS] checks that the findings, by default those of the whole-program checks, are on the lines with "// want NAME", and on no others.
func wants(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 0 {
		args = []string{"-only=rbac,scheme,fieldindex,watch", "-enable=all"}
	}
	_ = ts.Exec("ctrlvet", args...) // findings give a status
	var got, want []string
	for _, match := range printed.FindAllStringSubmatch(ts.ReadFile("stdout"), -1) {
		got = append(got, filepath.ToSlash(match[1])+" "+match[2])
	}
	ts.Check(eachGoFile(ts.MkAbs("."), func(name, source string) error {
		relative, err := filepath.Rel(ts.MkAbs("."), name)
		for i, line := range strings.Split(source, "\n") {
			if match := wantComment.FindStringSubmatch(line); match != nil {
				for _, analyzer := range settings.Split(match[2]) {
					want = append(want, fmt.Sprintf("%s:%d %s", filepath.ToSlash(relative), i+1+min(len(match[1]), 1), analyzer))
				}
			}
		}
		return err
	}))
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) || len(want) == 0 {
		ts.Fatalf("got findings at\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// status N ARGS runs the command, and checks its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("ctrlvet", args[1:]...)); ok {
		got = exit.ExitCode()
	}
	if fmt.Sprint(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// replace FILE FROM TO replaces text that must be there. \n in TO is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)), 0o666))
}
