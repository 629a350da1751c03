package integration

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// An editor is a client of ctrlvet-gopls, over LSP on its standard input and output.
type editor struct {
	*project
	server  *exec.Cmd
	conn    *jsonrpc2.Conn
	buffers map[string]string
	version int

	// finished gets the title of each piece of work that gopls ends.
	finished chan string

	mu        sync.Mutex
	titles    map[string]string // by progress token
	published map[string][]diagnostic
}

type object = map[string]any

type lspPosition struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type lspRange struct {
	Start lspPosition `json:"start"`
	End   lspPosition `json:"end"`
}

type diagnostic struct {
	Range              lspRange
	Severity           int
	Source, Message    string
	CodeDescription    struct{ Href string }
	RelatedInformation []struct {
		Location struct {
			URI   string
			Range lspRange
		}
	}
	// raw goes back to gopls in a request for fixes.
	raw json.RawMessage
}

func (d *diagnostic) UnmarshalJSON(data []byte) error {
	type fields diagnostic
	d.raw = slices.Clone(data)
	return json.Unmarshal(data, (*fields)(d))
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

func (p *project) startEditor(goplsSettings object) *editor {
	p.t.Helper()
	e := &editor{
		project:   p,
		server:    p.command(program("ctrlvet-gopls")),
		buffers:   map[string]string{},
		finished:  make(chan string, 1000),
		titles:    map[string]string{},
		published: map[string][]diagnostic{},
	}
	e.server.Stderr = p.t.Output()
	stdin, err := e.server.StdinPipe()
	check(p.t, err)
	stdout, err := e.server.StdoutPipe()
	check(p.t, err)
	check(p.t, e.server.Start())
	stream := jsonrpc2.NewBufferedStream(pipes{stdout, stdin}, jsonrpc2.VSCodeObjectCodec{})
	e.conn = jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(e.handle))

	// With verboseWorkDoneProgress gopls says when it has finished, so no test guesses how long to wait.
	options := object{"verboseWorkDoneProgress": true, "diagnosticsDelay": "10ms"}
	maps.Copy(options, goplsSettings)
	e.call("initialize", object{
		"rootUri":               e.uri("."),
		"initializationOptions": options,
		"capabilities": object{
			"window":    object{"workDoneProgress": true},
			"workspace": object{"workspaceEdit": object{"documentChanges": true}},
			"textDocument": object{
				"publishDiagnostics": object{"relatedInformation": true, "codeDescriptionSupport": true},
			},
		},
	}, nil)
	e.notify("initialized", object{}, "diagnosing initial workspace load")
	return e
}

func (e *editor) quit() {
	e.t.Helper()
	defer e.conn.Close()
	e.call("shutdown", nil, nil)
	check(e.t, e.conn.Notify(e.t.Context(), "exit", nil))
	check(e.t, e.server.Wait())
}

func (e *editor) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var params struct {
		URI         string
		Diagnostics []diagnostic
		Token       string
		Value       struct{ Kind, Title string }
	}
	if request.Method != "textDocument/publishDiagnostics" && request.Method != "$/progress" {
		return nil, nil
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case params.URI != "":
		e.published[params.URI] = params.Diagnostics
	case params.Value.Kind == "begin":
		e.titles[params.Token] = params.Value.Title
	case params.Value.Kind == "end":
		e.finished <- e.titles[params.Token]
	}
	return nil, nil
}

func (e *editor) call(method string, params, reply any) {
	e.t.Helper()
	check(e.t, e.conn.Call(e.t.Context(), method, params, reply))
}

// notify sends a notification and waits for the end of the work that it causes.
func (e *editor) notify(method string, params any, work string) {
	e.t.Helper()
	check(e.t, e.conn.Notify(e.t.Context(), method, params))
	for hung := time.After(10 * time.Minute); ; {
		select {
		case title := <-e.finished:
			if title == work {
				return
			}
		case <-e.conn.DisconnectNotify():
			e.t.Fatalf("gopls quit while %s", work)
		case <-hung:
			e.t.Fatalf("gopls hangs while %s", work)
		}
	}
}

func (e *editor) uri(file string) string {
	return (&url.URL{Scheme: "file", Path: e.path(file)}).String()
}

func (e *editor) open(file string) {
	e.t.Helper()
	e.buffers[file] = e.read(file)
	e.notify("textDocument/didOpen", object{
		"textDocument": object{"uri": e.uri(file), "languageId": "go", "version": 0, "text": e.buffers[file]},
	}, "diagnosing opened files")
}

// change replaces a buffer's text, and does not save it.
func (e *editor) change(file, text string) {
	e.t.Helper()
	e.buffers[file] = text
	e.version++
	e.notify("textDocument/didChange", object{
		"textDocument":   object{"uri": e.uri(file), "version": e.version},
		"contentChanges": []object{{"text": text}},
	}, "diagnosing changed files")
}

// diagnostics returns the errors and warnings in a file. gopls's own hints on style are below those.
func (e *editor) diagnostics(file string) []diagnostic {
	const warning = 2
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.published[e.uri(file)]), func(d diagnostic) bool { return d.Severity > warning })
}

func (e *editor) findings() findings {
	var found findings
	for _, file := range e.goFiles() {
		for _, d := range e.diagnostics(file) {
			found = append(found, finding{file, d.Range.Start.Line + 1, d.Source})
		}
	}
	return found
}

func (e *editor) diagnostic(f finding) diagnostic {
	e.t.Helper()
	for _, d := range e.diagnostics(f.file) {
		if d.Range.Start.Line+1 == f.line && d.Source == f.analyzer {
			return d
		}
	}
	e.t.Fatalf("no %v among:\n%s", f, e.findings())
	return diagnostic{}
}

func (e *editor) applyQuickFix(f finding) {
	e.t.Helper()
	d := e.diagnostic(f)
	var actions []struct {
		Edit struct {
			DocumentChanges []struct {
				Edits []struct {
					Range   lspRange
					NewText string
				}
			}
		}
	}
	e.call("textDocument/codeAction", object{
		"textDocument": object{"uri": e.uri(f.file)},
		"range":        d.Range,
		"context":      object{"diagnostics": []json.RawMessage{d.raw}, "only": []string{"quickfix"}},
	}, &actions)
	if len(actions) != 1 || len(actions[0].Edit.DocumentChanges) == 0 {
		e.t.Fatalf("the quick fixes for %v are %+v, want one with edits", f, actions)
	}
	original := e.buffers[f.file]
	var fixed strings.Builder
	copied := 0
	for _, change := range actions[0].Edit.DocumentChanges {
		for _, edit := range change.Edits {
			fixed.WriteString(original[copied:offset(original, edit.Range.Start)] + edit.NewText)
			copied = offset(original, edit.Range.End)
		}
	}
	e.change(f.file, fixed.String()+original[copied:])
}

// offset is for ASCII text, where LSP's UTF-16 columns are bytes.
func offset(text string, position lspPosition) int {
	return len(strings.Join(strings.SplitAfter(text, "\n")[:position.Line], "")) + position.Character
}
