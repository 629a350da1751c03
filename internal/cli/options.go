package cli

import (
	"errors"
	"flag"
	"io"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

const (
	formatText   = "text"
	formatPretty = "pretty"
	formatJSON   = "json"
	formatSARIF  = "sarif"
	formatGitHub = "github"
)

// options are the arguments of a check.
type options struct {
	settings settings.Settings
	patterns []string
	// given holds the names of the flags that were set.
	given map[string]bool

	tags, config, format          string
	baseline, writeBaseline       string
	pruneBaseline, newFromRev     string
	failOn                        settings.Severity
	json, fix, diff, showVersion  bool
	notes, allModules, noBaseline bool
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("ctrlvet", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.settings.AddFlags(flags)
	flags.StringVar(&o.tags, "tags", "", "build `tags`, as for go build")
	flags.StringVar(&o.config, "config", "", "read this `file` instead of the nearest .ctrlvet.yml")
	flags.StringVar(&o.format, "format", formatText, "print findings in this `format`: text, pretty, json, sarif or github")
	flags.BoolVar(&o.json, "json", false, "the same as -format=json")
	flags.BoolVar(&o.notes, "notes", false, "on a terminal and with -format=pretty, show each note in full")
	flags.Var(&o.failOn, "fail-on", "exit with 3 only for findings of at least this `severity`: error, warning or note")
	flags.BoolVar(&o.allModules, "all-modules", false, "check every module below the current directory")
	flags.StringVar(&o.newFromRev, "new-from-rev", "", "report only findings that this git `revision` does not have")
	flags.StringVar(&o.baseline, "baseline", "", "report only findings that are not in this `file`")
	flags.StringVar(&o.writeBaseline, "write-baseline", "", "write the findings to this `file` instead of reporting them")
	flags.StringVar(&o.pruneBaseline, "prune-baseline", "", "like -baseline, and drop the stale entries from the `file`")
	flags.BoolVar(&o.noBaseline, "no-baseline", false, "do without the baseline that the configuration names")
	flags.BoolVar(&o.fix, "fix", false, "apply the suggested fixes, and report what remains")
	flags.BoolVar(&o.diff, "diff", false, "print the fixes as a patch instead of applying them")
	flags.BoolVar(&o.showVersion, "version", false, "print the version")
	return flags
}

func help() string {
	var text strings.Builder
	text.WriteString(`ctrlvet finds bugs in Kubernetes controllers.

Usage:
  ctrlvet [flags] [packages]         check packages (default ./...), or files
  ctrlvet list                       list the analyzers
  ctrlvet explain NAME               describe one with examples, or NAME/CATEGORY
  ctrlvet why FILE:LINE              say what is known at a line, and why it has a finding or none
  ctrlvet rbac [packages]            list the permissions that each program needs; -format=yaml prints its role
  ctrlvet compare OLD.json NEW.json  list new and vanished findings of two -json runs
  ctrlvet cache clean                empty the cache
  go vet -vettool=$(which ctrlvet) [flags] [packages]

Flags (lists are comma-separated):
`)
	flags := new(options).flags()
	flags.SetOutput(&text)
	flags.PrintDefaults()
	text.WriteString("\nExit status: 0 clean, 1 could not check everything, 2 wrong usage, 3 findings (0 with -json).\n")
	return text.String()
}

// parseOptions takes flags before and after the packages. Without formats, those of findings are allowed.
func parseOptions(args []string, formats ...string) (*options, error) {
	o := &options{given: map[string]bool{}}
	flags := o.flags()
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, flagError(flags, err)
		}
		if args = flags.Args(); len(args) > 0 {
			o.patterns, args = append(o.patterns, args[0]), args[1:]
		}
	}
	flags.Visit(func(f *flag.Flag) { o.given[f.Name] = true })
	if o.json && !o.given["format"] {
		o.format = formatJSON
	}
	if len(formats) == 0 {
		formats = []string{formatText, formatPretty, formatJSON, formatSARIF, formatGitHub}
	}
	return o, o.validate(formats)
}

func flagError(flags *flag.FlagSet, err error) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: "); ok {
		var known []string
		flags.VisitAll(func(f *flag.Flag) { known = append(known, "-"+f.Name) })
		// Other multicheckers have a flag for each analyzer.
		if analyzer := name[1:]; rule.CheckIgnored(analyzer) == nil {
			return usagef("unknown flag %q; write -enable=%s or -disable=%[2]s", name, analyzer)
		}
		err = suggest.Unknown("flag", name, known)
	}
	return usagef("%w (see ctrlvet help)", err)
}

func (o *options) validate(formats []string) error {
	if !slices.Contains(formats, o.format) {
		return usageError{suggest.Unknown("format", o.format, formats)}
	}
	for _, file := range []struct{ flag, name string }{{"config", o.config}, {"baseline", o.baseline}, {"write-baseline", o.writeBaseline}, {"prune-baseline", o.pruneBaseline}} {
		// Without its file, the flag takes the next argument, and might overwrite it.
		tookNext := strings.HasPrefix(file.name, "-") || strings.HasSuffix(file.name, "...") || strings.HasSuffix(file.name, ".go")
		if o.given[file.flag] && (file.name == "" || tookNext) {
			return usagef("-%s needs the name of its file, not %q", file.flag, file.name)
		}
	}
	switch {
	case strings.HasPrefix(o.tags, "-") || strings.HasPrefix(o.tags, ".") || strings.Contains(o.tags, "/"):
		return usagef("-tags needs a list of build tags, not %q", o.tags)
	case o.json && o.format != formatJSON:
		return usagef("-json contradicts -format=%s", o.format)
	case o.diff && o.format != formatText:
		return usagef("-diff prints a patch, and cannot also print %s", o.format)
	case o.writeBaseline != "" && (o.fix || o.diff || o.baseline != ""):
		return usagef("-write-baseline cannot be combined with -fix, -diff or -baseline")
	case o.given["only"] && len(o.settings.Only) == 0:
		return usagef("-only needs names from ctrlvet list")
	case o.given["new-from-rev"] && (o.newFromRev == "" || strings.HasPrefix(o.newFromRev, "-") || strings.HasSuffix(o.newFromRev, "/...")):
		return usagef("-new-from-rev needs a revision, not %q", o.newFromRev)
	case o.writeBaseline != "" && o.newFromRev != "":
		return usagef("-write-baseline records all findings, and cannot be combined with -new-from-rev")
	case o.pruneBaseline != "" && (o.writeBaseline != "" || o.diff || o.baseline != "" && o.baseline != o.pruneBaseline):
		return usagef("-prune-baseline cannot be combined with -write-baseline, -diff or another -baseline")
	case o.noBaseline && o.baseline+o.pruneBaseline != "":
		return usagef("-no-baseline contradicts -baseline and -prune-baseline")
	case o.allModules && slices.ContainsFunc(o.patterns, func(pattern string) bool { return pattern != "./..." }):
		return usagef("-all-modules checks ./... in each module, and takes no other packages")
	}
	return nil
}
