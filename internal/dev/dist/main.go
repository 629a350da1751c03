// Command dist builds ctrlvet's release archives and their checksums. "make dist" runs it
// from the root of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	version := flag.String("version", "", "the release's version")
	platforms := flag.String("platforms", "", "space-separated GOOS/GOARCH pairs")
	out := flag.String("o", "dist", "the output directory")
	flag.Parse()
	if *version == "" || *platforms == "" {
		log.Fatal("-version and -platforms are required")
	}
	if err := release(*out, *version, strings.Fields(*platforms)); err != nil {
		log.Fatal(err)
	}
}

func release(out, version string, platforms []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		name, archive, err := buildArchive(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "ctrlvet_"+version+"_checksums.txt"), checksums, 0o644)
}

func buildArchive(version, platform string) (name string, archive []byte, err error) {
	goos, goarch, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, errors.New("want GOOS/GOARCH, such as linux/amd64")
	}
	stage, err := os.MkdirTemp("", "ctrlvet-dist")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)

	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+version, "-o", stage, "./cmd/ctrlvet")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return "", nil, fmt.Errorf("go build: %w", err)
	}
	if err := copyDocs(stage); err != nil {
		return "", nil, err
	}

	pack, extension := tarball, ".tar.gz"
	if goos == "windows" {
		pack, extension = zipFile, ".zip"
	}
	archive, err = pack(os.DirFS(stage))
	return fmt.Sprintf("ctrlvet_%s_%s_%s%s", version, goos, goarch, extension), archive, err
}

func copyDocs(stage string) error {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(stage, "README.md"), readme, 0o644); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(stage, "docs"), os.DirFS("docs"))
}
