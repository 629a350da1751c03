package integration

import "testing"

// mustAnnotate is safe because log.Fatal does not return, which every driver must know.
// It is not in testdata, since every cold run would then analyse the standard library.
const mustAnnotate = `package controller

import (
	"log"

	"example.com/operator/api"
)

func MustAnnotate(cluster *api.Cluster) {
	annotations := cluster.PodAnnotations()
	if annotations == nil {
		log.Fatal("the cluster has no owner")
	}
	annotations["scrape"] = "true"
}
`

func TestEveryDriverGivesTheSameFindings(t *testing.T) {
	t.Parallel()
	for name, analyse := range map[string]func(*project) findings{
		"cli":           func(p *project) findings { return p.cli() },
		"go vet":        func(p *project) findings { return p.vet() },
		"golangci-lint": func(p *project) findings { return p.golangci() },
		"gopls":         (*project).gopls,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write("controller/must.go", mustAnnotate)
			analyse(p).expect(t, "cold", p.marked())
			analyse(p).expect(t, "warm", p.marked())

			// Only this package is analysed again, so the helpers' facts come from the cache.
			p.edit("controller/pods.go", "package controller\n", "package controller\n\n// A new line.\n")
			analyse(p).expect(t, "after an edit to the caller", p.marked())

			p.edit("../labels/labels.go", "return nil", "return map[string]string{}")
			analyse(p).expect(t, "after an edit to the replaced module", p.marked().without(is(
				p.at("controller/pods.go", `labels["app"]`, "nilmap"),
				p.at("controller/members.go", `member["role"]`, "nilmap"),
			)))
		})
	}
}
