package integration

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const modulePath = "github.com/ctrlvet/ctrlvet"

// The go command asks git for the module's public URL, and git is told to read a snapshot of this tree instead.
func TestGoInstallFromGit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	remote, bin := t.TempDir(), t.TempDir()
	p.env = append(p.env, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	p.run("git", "init", "--bare", remote).expect(t, 0)
	for _, command := range []string{"add --all", "-c user.name=test -c user.email=test@example.com commit -m test", "tag v0.1.0"} {
		args := append([]string{"-C", repository, "--git-dir", remote, "--work-tree", "."}, strings.Fields(command)...)
		p.run("git", args...).expect(t, 0)
	}

	p.env = append(p.env,
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+remote+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://"+modulePath,
		"GOPRIVATE="+modulePath,
		"GONOPROXY="+modulePath,
		"GOSUMDB=off",
		// The made-up release must stay out of the real module cache, which serves the dependencies.
		"GOPROXY=file://"+p.goEnv("GOMODCACHE")+"/cache/download,"+p.goEnv("GOPROXY"),
		"GOMODCACHE="+t.TempDir(),
		"GOBIN="+bin,
		// As in a release, so that the two tests compile the dependencies once.
		"CGO_ENABLED=0",
	)
	p.run("go", "install", "-trimpath", "-modcacherw", modulePath+"/cmd/ctrlvet@v0.1.0").expect(t, 0)
	p.expectWorking(filepath.Join(bin, "ctrlvet"), "v0.1.0")
}

func TestMakeInstall(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	bin := t.TempDir()
	p.env = append(p.env, "GOBIN="+bin)
	p.run("make", "-C", repository, "install").expect(t, 0)
	p.expectWorking(filepath.Join(bin, "ctrlvet"), "ctrlvet")
	p.run(filepath.Join(bin, "golangci-lint-ctrlvet"), "linters").expect(t, 0, "ctrlvet: Finds bugs")
	p.run(filepath.Join(bin, "ctrlvet-gopls"), "check", callerFile).expect(t, 0, "pods.go:7:")
}

func TestMakeDist(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.run("make", "-C", repository, "dist", "DIST="+p.dir, "VERSION=v1.2.3", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH).expect(t, 0)
	archive := "ctrlvet_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	if got, want := p.read("ctrlvet_v1.2.3_checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(p.read(archive))), archive); got != want {
		t.Errorf("the checksums are %q, want %q", got, want)
	}
	unpacked := t.TempDir()
	p.run("tar", "-xvzf", archive, "-C", unpacked).expect(t, 0, "README.md", "docs/integrations.md")
	p.expectWorking(filepath.Join(unpacked, "ctrlvet"), "v1.2.3")
}

func (p *project) expectWorking(ctrlvet, version string) {
	p.t.Helper()
	p.run(ctrlvet, "-version").expect(p.t, 0, version)
	p.parseTrees(p.run(ctrlvet, "-json").expect(p.t, 0).stdout).expect(p.t, "with "+ctrlvet, p.marked())
}

func (p *project) goEnv(name string) string {
	p.t.Helper()
	return strings.TrimSpace(p.run("go", "env", name).expect(p.t, 0).stdout)
}
