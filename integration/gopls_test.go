package integration

import (
	"strings"
	"testing"
)

const (
	callerFile = "controller/pods.go"
	helperFile = "api/cluster.go"
)

func TestGoplsFollowsAnUnsavedHelper(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.startEditor(nil)
	defer e.quit()
	e.open(callerFile)
	e.open(helperFile)
	saved := p.marked()
	e.findings().expect(t, "at first", saved)

	e.change(helperFile, replaceOnce(t, p.read(helperFile), `map[string]string{"owner": c.Owner, "role": "member"}`, "nil"))
	e.findings().expect(t, "with a helper that returns nil", append(saved, p.at(callerFile, `selector["app"]`, "nilmap")))

	e.change(helperFile, p.read(helperFile))
	e.findings().expect(t, "after undo", saved)
}

func TestGoplsExplainsAndFixes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.startEditor(nil)
	defer e.quit()
	e.open(callerFile)
	write := p.at(callerFile, `annotations["scrape"]`, "nilmap")

	d := e.diagnostic(write)
	if d.Severity != 1 {
		t.Errorf("the severity is %d, want 1 (error) for a panic", d.Severity)
	}
	if link := d.CodeDescription.Href; !strings.HasSuffix(link, "/docs/analyzers.md#nilmap") {
		t.Errorf("the link is %q, want nilmap's doc", link)
	}
	if len(d.RelatedInformation) == 0 {
		t.Fatal("no related information")
	}
	origin, want := d.RelatedInformation[0].Location, p.at(helperFile, "return nil\n", "")
	if origin.URI != e.uri(want.file) || origin.Range.Start.Line+1 != want.line {
		t.Errorf("the origin is %+v, want %s:%d", origin, want.file, want.line)
	}

	// A fix that broke the code would show as a compiler's diagnostic.
	e.applyQuickFix(write)
	e.findings().expect(t, "after the quick fix", p.marked().without(is(write)))
}

func TestGoplsAnalysesSetting(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.startEditor(object{"analyses": object{"nilmap": false}})
	defer e.quit()
	e.open("controller/members.go")
	e.findings().expect(t, "with nilmap off", p.marked().without(by("nilmap")))
}

// All sessions share one cache, which must not replay what another configuration found.
func TestGoplsReadsTheConfiguration(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.gopls().expect(t, "with no file", p.marked())

	p.write(".ctrlvet.yml", "disable: [nilmap]\n")
	p.gopls().expect(t, "with disable", p.marked().without(by("nilmap")))

	// Here the change reaches the caller through the facts of a package that is not open.
	p.edit(helperFile, "\t\treturn nil\n", "\t\tlog.Print()\n\t\treturn nil\n")
	p.edit(helperFile, `import "example.com/labels"`, `import ("log"; "example.com/labels")`)
	for config, want := range map[string]findings{
		"":                            p.marked(),
		"model: {fatal: [log.Print]}": p.marked().without(is(p.at(callerFile, `annotations["scrape"]`, "nilmap"))),
	} {
		p.write(".ctrlvet.yml", config)
		e := p.startEditor(nil)
		e.open(callerFile)
		e.findings().expect(t, "with the configuration "+config, want)
		e.quit()
	}
}

func TestGoplsReportsABadConfigurationAndGoesOn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".ctrlvet.yml", "disabel: [nilmap]\n")
	e := p.startEditor(nil)
	defer e.quit()
	e.open(callerFile)
	if message := e.diagnostic(p.at(callerFile, "package controller", "ctrlvet")).Message; !strings.Contains(message, `did you mean "disable"?`) {
		t.Errorf("the message is %q, want the nearest key", message)
	}
	e.diagnostic(p.at(callerFile, `labels["app"]`, "nilmap"))
}
