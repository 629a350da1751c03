package main

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ctrlvet": main, "toyvet": toyMain})
}

func TestScripts(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("testdata/sarif/sarif-schema-2.1.0.json")
	if err != nil {
		t.Fatal(err)
	}
	params := testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup:               setup,
		Condition:           hasCgo,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  status,
			"replace": replace,
			"save-as": saveAs,
			"valid-sarif": func(ts *testscript.TestScript, _ bool, args []string) {
				log, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
				ts.Check(err)
				ts.Check(schema.Validate(log))
			},
		},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

func setup(env *testscript.Env) error {
	env.Setenv("GOPROXY", "off")
	env.Setenv("GOTOOLCHAIN", "local")
	env.Setenv("CTRLVET_CACHE", filepath.Join(env.WorkDir, ".cache"))
	for _, name := range []string{"ctrlvet", "toyvet"} {
		path, err := exec.LookPath(name)
		if err != nil {
			return err
		}
		env.Setenv(strings.ToUpper(name), path)
	}
	return nil
}

func hasCgo(condition string) (bool, error) {
	if condition != "cgo" {
		return false, errors.New("unknown condition")
	}
	enabled, err := exec.Command("go", "env", "CGO_ENABLED").Output()
	return strings.TrimSpace(string(enabled)) == "1", err
}

// status N COMMAND... runs a command that must exit with status N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// replace FILE OLD NEW changes the first OLD. Both may have Go's escapes.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := func(text string) string {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		return text
	}
	before, after, found := strings.Cut(ts.ReadFile(args[0]), unescape(args[1]))
	if !found {
		ts.Fatalf("%s has no %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+unescape(args[2])+after), 0o666))
}

// save-as crlf|bom|utf16 FILE... rewrites files as another editor would.
func saveAs(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		var data []byte
		switch text := ts.ReadFile(name); args[0] {
		case "crlf":
			data = []byte(strings.ReplaceAll(text, "\n", "\r\n"))
		case "bom":
			data = []byte(textfile.BOM + text)
		case "utf16":
			for _, unit := range utf16.Encode([]rune(textfile.BOM + text)) {
				data = binary.LittleEndian.AppendUint16(data, unit)
			}
		default:
			ts.Fatalf("unknown form %s", args[0])
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o666))
	}
}
