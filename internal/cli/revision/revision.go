// Package revision copies a git revision into a temporary directory, and leaves the repository as it is.
package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A Revision is a commit of the repository at top.
type Revision struct{ top, commit string }

// Find resolves a name in the repository that has dir.
func Find(ctx context.Context, dir, name string) (*Revision, error) {
	top, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("needs a git work tree: %w", err)
	}
	commit, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err == nil {
		return &Revision{filepath.FromSlash(top), commit}, nil
	}
	if shallow, _ := git(ctx, dir, nil, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return nil, fmt.Errorf("revision %q is not in this shallow clone; fetch it, or check out with fetch-depth: 0", name)
	}
	return nil, fmt.Errorf("unknown revision %q; name one commit, and fetch it first if need be", name)
}

// A Checkout is a copy of a revision. It has each file at its absolute path below a temporary
// directory, so that relative paths out of the repository can be made to work too.
type Checkout struct{ temporary string }

// Checkout makes the copy. It links in what a commit does not hold but a build may need:
// submodules, ignored files, and those of the directories that lie outside the repository.
func (r *Revision) Checkout(ctx context.Context, dirs []string) (_ *Checkout, err error) {
	temporary, err := os.MkdirTemp("", "ctrlvet-")
	if err != nil {
		return nil, err
	}
	c := &Checkout{resolve(temporary)}
	defer func() {
		if err != nil {
			c.Remove()
			err = fmt.Errorf("copying revision %s: %w", r.commit, err)
		}
	}()
	root := c.Path(r.top)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	// git archive would leave out the files that are marked export-ignore.
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(temporary, ".index"), "GIT_LFS_SKIP_SMUDGE=1"}
	if _, err := git(ctx, r.top, env, "read-tree", r.commit); err != nil {
		return nil, err
	}
	if _, err := git(ctx, r.top, env, "checkout-index", "--all", "--prefix="+filepath.ToSlash(root)+"/"); err != nil {
		return nil, err
	}
	untracked, err := r.untracked(ctx, env)
	if err != nil {
		return nil, err
	}
	for _, name := range untracked {
		c.link(filepath.Join(r.top, name))
	}
	for _, dir := range dirs {
		if relative, err := filepath.Rel(r.top, resolve(dir)); err == nil && !filepath.IsLocal(relative) {
			c.link(dir)
		}
	}
	return c, nil
}

// untracked lists the revision's submodules and the work tree's ignored files, from the top.
func (r *Revision) untracked(ctx context.Context, env []string) ([]string, error) {
	staged, err := git(ctx, r.top, env, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	var names []string
	for entry := range strings.SplitSeq(staged, "\x00") {
		if mode, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(mode, "160000 ") {
			names = append(names, name)
		}
	}
	ignored, err := git(ctx, r.top, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for name := range strings.SplitSeq(ignored, "\x00") {
		// Today's vendor directory need not fit the revision's go.mod.
		if name != "" && filepath.Base(name) != "vendor" {
			names = append(names, name)
		}
	}
	return names, err
}

// link gives the copy a file or directory that it lacks. Without it the check there says what is missing.
func (c *Checkout) link(original string) {
	name := c.Path(original)
	if entries, err := os.ReadDir(name); err == nil && len(entries) == 0 && resolve(name) == name {
		os.Remove(name)
	}
	// Nothing is made below an earlier link, which leads out of the copy.
	if parent := filepath.Dir(name); resolve(parent) == parent && os.MkdirAll(parent, 0o700) == nil {
		_ = os.Symlink(original, name)
	}
}

// Path returns where the copy has the file with an absolute name.
func (c *Checkout) Path(name string) string {
	name = resolve(name)
	return filepath.Join(c.temporary, name[len(filepath.VolumeName(name)):])
}

// Unmap makes a text speak of the original files.
func (c *Checkout) Unmap(text string) string { return strings.ReplaceAll(text, c.temporary, "") }

// Remove deletes the copy.
func (c *Checkout) Remove() { os.RemoveAll(c.temporary) }

// resolve follows the symbolic links in as much of a path as exists.
func resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolve(parent), filepath.Base(name))
	}
	return name
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	// With these settings, git would write into the repository, run its hooks or leave out files.
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.sparseCheckout=false",
	}, args...)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second/5
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	return strings.TrimRight(string(out), "\r\n"), err
}
