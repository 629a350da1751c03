package catalog

import (
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

func TestPageIsCurrent(t *testing.T) {
	page, err := textfile.Read("../../../docs/analyzers.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified("committed", "generated", string(page), Page(analyzers.All())); diff != "" {
		t.Errorf("docs/analyzers.md is stale; run go generate ./internal/cli/catalog\n%s", diff)
	}
}

func TestDemoteHeadingsLeavesCodeAlone(t *testing.T) {
	got := demoteHeadings("## Bad\n```sh\n## comment\n```\n## Good\n")
	if want := "### Bad\n```sh\n## comment\n```\n### Good\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
