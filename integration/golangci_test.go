package integration

import "testing"

func TestGolangciNamesTheOrigin(t *testing.T) {
	t.Parallel()
	newProject(t).runGolangci().expect(t, 1, "[cluster.go:18: ", "[labels.go:7: ", "(ctrlvet)")
}

func TestGolangciNolintLeavesNoStrayIssue(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.edit("controller/pods.go", `"true" // want nilmap`, `"true" //nolint:ctrlvet // every cluster has an owner`)
	p.golangci("--enable=nolintlint").expect(t, "with //nolint", p.marked())
}

func TestGolangciFix(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.golangci("--fix").expect(t, "during --fix", nil)
	p.expectFixed()
}

// All runs share one cache, which must not replay what other settings found.
func TestGolangciSettings(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	sample := p.read(".golangci.yml")
	with := func(before, after string) findings {
		p.write(".golangci.yml", replaceOnce(t, sample, before, after))
		return p.golangci()
	}
	all := p.marked()

	p.golangci().expect(t, "by default", all)
	with("disable: []", "disable: [nilmap]").expect(t, "with disable", all.without(by("nilmap")))
	with("exclude: []", "exclude: [pods.go]").expect(t, "with exclude", all.without(in("controller/pods.go")))
	with("tests: false", "tests: true").expect(t, "with tests", append(all, p.at("controller/pods_test.go", `["test"]`, "nilmap")))

	p.write("controller/must.go", replaceOnce(t, mustAnnotate, "log.Fatal", "log.Print"))
	with("fatal: []", "fatal: [log.Print]").expect(t, "with model.fatal", all)
	with("fatal: []", "fatal: []").expect(t, "without it", append(all, p.at("controller/must.go", `["scrape"]`, "nilmap")))
}

func TestGolangciRefusesAnUnknownSetting(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.edit(".golangci.yml", "disable: []", "disabel: []")
	p.runGolangci().expect(t, 3, `unknown setting "disabel"; did you mean "disable"?`)
}
