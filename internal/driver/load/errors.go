package load

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/types"
	"go/version"
	"runtime"
	"slices"
	"strings"
)

// A notFoundError is about a package that has no files to look at.
type notFoundError struct{ text string }

func (e *notFoundError) Error() string { return e.text }

// An EmptyError says that there is no code to check.
type EmptyError struct{ error }

func emptyError(parts []string) error { return EmptyError{errors.New(strings.Join(parts, "; "))} }

// A PartialError says that a package can be checked only with the values of others unknown.
type PartialError struct {
	// Missing has a line for each package that could not be loaded, with the cause.
	Missing []string
	// LeftOut names the functions that can't be checked without them.
	LeftOut []string
}

func (e *PartialError) Error() string {
	lines := make([]error, len(e.Missing))
	for i, missing := range e.Missing {
		lines[i] = errors.New("checked only in part, as it depends on " + missing)
	}
	return joinErrors(lines).Error()
}

// isMissing reports whether the package has no files to look at, which its importers can do without.
func (p *Package) isMissing() bool {
	_, ok := errors.AsType[*notFoundError](p.Err)
	return ok
}

// lacking words why a package, or the C part of one, is missing. Of a compiler's output it keeps the error.
func lacking(p *Package, cause error) string {
	lines := slices.DeleteFunc(strings.Split(strings.TrimPrefix(cause.Error(), "cgo: "), "\n"), func(line string) bool { return strings.HasPrefix(line, "# ") })
	text := cause.Error()
	if len(lines) > 0 {
		text = lines[max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }))]
	}
	if !p.isMissing() {
		return "the C code of " + p.ID + ": " + text
	}
	return p.ID + ": " + strings.TrimPrefix(text, "package "+p.ID+": ")
}

// A blockedError says that a package cannot be checked because of one that it depends on.
type blockedError struct {
	dependency string
	cause      error
}

func (e *blockedError) Error() string {
	cause, _, _ := strings.Cut(e.cause.Error(), "\n")
	return "depends on " + e.dependency + ": " + strings.TrimPrefix(cause, "package "+e.dependency+": ")
}

func (e *blockedError) Unwrap() error { return e.cause }

// dependencyError passes on a dependency's error, naming only the package where it started.
func dependencyError(dependency *Package, err error) error {
	if blocked, ok := errors.AsType[*blockedError](err); ok {
		return blocked
	}
	return &blockedError{dependency.ID, err}
}

func (lp *listedPackage) err() error {
	if lp.Error == nil {
		return nil
	}
	text := explain(lp.Error.Err)
	switch {
	case lp.Name == "" && len(lp.InvalidGoFiles) == 0:
		if !strings.Contains(text, lp.ImportPath) && lp.DepOnly {
			text = "package " + lp.ImportPath + ": " + text
		}
		if !hasRemedy(text) {
			text += remedyIfNotFound(lp)
		}
		return &notFoundError{text}
	case strings.HasPrefix(text, "pattern "):
		// For tests, go list always looks for embedded files. Types do not depend on them.
		return nil
	case lp.Error.Pos != "":
		return errors.New(lp.Error.Pos + ": " + text)
	}
	return errors.New(text)
}

func remedyIfNotFound(lp *listedPackage) string {
	switch {
	case lp.Dir != "" && strings.Contains(lp.Error.Err, "build constraints"):
		return "; set -tags, GOOS or CGO_ENABLED to match them"
	case lp.DepOnly:
		return "; check the import, then run go mod tidy or go mod download"
	}
	return "; check the pattern and the working directory"
}

// hasRemedy reports whether a message of the go command already says what to run.
func hasRemedy(text string) bool {
	for _, command := range []string{"go get ", "go mod tidy", "go mod download", "go mod vendor", "go work "} {
		if strings.Contains(text, command) {
			return true
		}
	}
	return false
}

// explain puts a message of the go command on one line, with a remedy if it is about Go's version.
func explain(message string) string {
	var words []string
	for line := range strings.Lines(message) {
		if !strings.HasPrefix(line, "go: downloading ") {
			words = append(words, strings.Fields(strings.TrimPrefix(line, "go: "))...)
		}
	}
	text := strings.Join(words, " ")
	if strings.Contains(text, "requires go >= ") || strings.HasPrefix(text, "download go1") {
		text += "; install that version of Go and rebuild ctrlvet with it"
	}
	return text
}

func (t *goTool) noModuleError(notices []string) error {
	return emptyError(append([]string{
		"no go.mod in " + t.dir + " or above it",
		"run ctrlvet inside a module, or make one with go mod init",
	}, notices...))
}

// NewerGo returns an error if the go command is newer than this program. Such a standard library
// often loads all the same, so the error matters only if something else failed.
func (g *Graph) NewerGo() error { return checkLanguage("the go command is", g.tool.env.GOVERSION) }

// checkLanguage fails if this program's type checker does not know the given version.
func checkLanguage(subject, goVersion string) error {
	known := languageOf(runtime.Version())
	if known == "" || version.Compare(languageOf(goVersion), known) <= 0 {
		return nil
	}
	return fmt.Errorf("%s %s, but ctrlvet was built with %s; rebuild ctrlvet with the newer Go", subject, goVersion, known)
}

// maxErrors is how many of a package's errors are shown.
const maxErrors = 10

// joinErrors is errors.Join with a limit.
func joinErrors[E error](errs []E) error {
	var shown []error
	for _, err := range errs[:min(len(errs), maxErrors)] {
		shown = append(shown, err)
	}
	if len(errs) > maxErrors {
		shown = append(shown, fmt.Errorf("and %d more errors", len(errs)-maxErrors))
	}
	return errors.Join(shown...)
}

// IsSyntaxError reports whether Check failed because the package itself does not parse.
func IsSyntaxError(err error) bool { return isOwn[*scanner.Error](err) }

// IsTypeError reports whether Check failed because the package itself does not type-check.
func IsTypeError(err error) bool { return isOwn[types.Error](err) }

func isOwn[E error](err error) bool {
	_, is := errors.AsType[E](err)
	_, blocked := errors.AsType[*blockedError](err)
	return is && !blocked
}
