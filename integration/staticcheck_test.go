package integration

import "testing"

// SA1019 needs the comments of a dependency, and SA4017 its function bodies.
const staticcheckBugs = `package names

import "strings"

func Title(name string) string {
	strings.TrimSpace(name)
	//lint:ignore SA1019 names are ASCII
	name = strings.Title(name)
	return strings.Title(name)
}
`

func TestStaticcheck(t *testing.T) {
	for name, analyse := range map[string]func(*project, ...string) findings{
		"cli":    (*project).cli,
		"go vet": (*project).vet,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write("names/names.go", staticcheckBugs)
			analyse(p).expect(t, "by default", p.marked())
			analyse(p, "-enable=staticcheck").expect(t, "with -enable=staticcheck", append(p.marked(),
				p.at("names/names.go", "strings.TrimSpace", "SA4017"),
				p.at("names/names.go", "return strings.Title", "SA1019"),
			))
		})
	}
}
