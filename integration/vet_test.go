package integration

import "testing"

func TestVetFailsOnFindings(t *testing.T) {
	t.Parallel()
	newProject(t).run("go", "vet", "-vettool="+program("ctrlvet"), "./...").expect(t, 1, "pods.go:7:")
}

func TestVetFlags(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.vet("-disable=nilmap").expect(t, "with -disable", p.marked().without(by("nilmap")))
	p.vet("-exclude=pods.go").expect(t, "with -exclude", p.marked().without(in("controller/pods.go")))
	p.vet("-test").expect(t, "with -test", append(p.marked(), p.at("controller/pods_test.go", `["test"]`, "nilmap")))
	p.run("go", "vet", "-vettool="+program("ctrlvet"), "-disable=nilmaps", "./...").expect(t, 1, `did you mean "nilmap"?`)
}

func TestGoFix(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.run("go", "fix", "-fixtool="+program("ctrlvet"), "./...").expect(t, 0)
	p.expectFixed()
}

// expectFixed checks that the project compiles, is formatted, and has no finding left.
func (p *project) expectFixed() {
	p.t.Helper()
	p.run("go", "build", "./...").expect(p.t, 0)
	if unformatted := p.run("go", "fmt", "./...").expect(p.t, 0).stdout; unformatted != "" {
		p.t.Errorf("not formatted after the fixes:\n%s", unformatted)
	}
	p.cli().expect(p.t, "after the fixes", nil)
}
