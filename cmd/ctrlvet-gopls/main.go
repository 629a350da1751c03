// Command ctrlvet-gopls is gopls with ctrlvet's analyzers built in.
//
// gopls has no plugin interface (https://go.dev/issue/59869), so this program adds
// to gopls's internal list of analyzers and then starts gopls as its own main does.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"runtime/debug"

	"golang.org/x/tools/gopls/internal/cmd"
	"golang.org/x/tools/gopls/internal/filecache"
	"golang.org/x/tools/gopls/internal/tool"
	"golang.org/x/tools/gopls/internal/version"

	"github.com/ctrlvet/ctrlvet/plugin/gopls"
)

func main() {
	// Editors compare this version with the releases of gopls.
	version.VersionOverride = goplsVersion()

	for _, analyzer := range gopls.Configure(".") {
		if err := register(analyzer); err != nil {
			log.Fatalf("ctrlvet-gopls: %v", err)
		}
	}

	// Like gopls, open the cache now: it is keyed on this executable, which an upgrade may replace.
	if _, err := filecache.Get("nonesuch", [32]byte{}, filecache.Bytes); err != nil && !errors.Is(err, filecache.ErrNotFound) {
		log.Fatalf("ctrlvet-gopls: cannot open gopls's cache (is the disk full?): %v", err)
	}

	// Telemetry is not started: the Go team should not get crash reports from a modified gopls.
	tool.Main(context.Background(), cmd.New(), os.Args[1:])
}

func goplsVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "golang.org/x/tools/gopls" {
				return module.Version
			}
		}
	}
	return ""
}
