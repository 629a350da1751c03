// Plant measures recall without labels. In a copy of a module, it plants one kind of bug at each site
// that has the syntax, runs ctrlvet, and lists the bugs that survive. See docs/accuracy.md.
//
// Usage:
//
//	plant [flags] [packages]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "plant:", err)
		os.Exit(1)
	}
}

type options struct {
	dir, module, work string
	ctrlvet, tags     string
	flags, patterns   []string
	kinds             []*kind
	only              string
	alone, quick      bool
	keep, list        bool
}

func parseOptions(args []string) (*options, error) {
	var o options
	flags := flag.NewFlagSet("plant", flag.ContinueOnError)
	flags.StringVar(&o.dir, "dir", ".", "the tree to copy; it is only read")
	flags.StringVar(&o.module, "module", ".", "the module's directory within -dir, if it needs files above it")
	flags.StringVar(&o.work, "work", "", "keep the copy in this directory, so that later runs find ctrlvet's cache warm (default: a temporary one)")
	flags.StringVar(&o.ctrlvet, "ctrlvet", "ctrlvet", "the binary to measure")
	flags.StringVar(&o.tags, "tags", "", "build tags")
	flags.StringVar(&o.only, "only", "", "plant only the sites in this `file`, or at this file:line, as the output names them")
	flags.BoolVar(&o.alone, "alone", false, "run ctrlvet once for each site")
	flags.BoolVar(&o.quick, "quick", false, "take fewer runs, and so count a bug as caught even if only a bug in a sibling function exposes it")
	flags.BoolVar(&o.keep, "keep", false, "leave the survivors of one kind planted in -work, for ctrlvet why")
	flags.BoolVar(&o.list, "list", false, "list the sites without running ctrlvet; -keep then plants all")
	extra := flags.String("flags", "", "more flags for ctrlvet, separated by spaces")
	names := flags.String("kinds", kindNames(), "the kinds of bug to plant")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	o.flags = strings.Fields(*extra)
	if o.patterns = flags.Args(); len(o.patterns) == 0 {
		o.patterns = []string{"./..."}
	}
	for name := range strings.SplitSeq(*names, ",") {
		i := slices.IndexFunc(kinds, func(k *kind) bool { return k.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown kind %q; choose from %s", name, kindNames())
		}
		if !slices.Contains(o.kinds, kinds[i]) {
			o.kinds = append(o.kinds, kinds[i])
		}
	}
	switch {
	case o.keep && (o.work == "" || len(o.kinds) != 1):
		return nil, errors.New("-keep needs -work, and one kind in -kinds")
	case !filepath.IsLocal(o.module):
		return nil, errors.New("-module must be a relative path within -dir")
	case o.list:
		return &o, nil
	}
	binary, err := exec.LookPath(o.ctrlvet)
	if err != nil {
		return nil, fmt.Errorf("-ctrlvet: %w", err)
	}
	o.ctrlvet, err = filepath.Abs(binary)
	return &o, err
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	if o.work == "" {
		if o.work, err = os.MkdirTemp("", "ctrlvet-plant-"); err != nil {
			return err
		}
		defer os.RemoveAll(o.work)
	}
	root, err := mirror(o.dir, o.work)
	if err != nil {
		return err
	}
	m, err := survey(ctx, filepath.Join(root, o.module), o)
	if err != nil {
		return err
	}
	if o.only != "" && len(m.sites) == 0 {
		return fmt.Errorf("-only: no site at %s", o.only)
	}
	for _, path := range m.unchecked {
		fmt.Fprintln(out, "unchecked", path)
	}
	t := &trial{options: o, module: m}
	for _, k := range o.kinds {
		sites := filter(m.sites, func(s *site) bool { return s.kind == k })
		runs := 0
		if !o.list {
			if runs, err = t.judge(ctx, sites); err != nil {
				return fmt.Errorf("%s: %w", k.name, err)
			}
		}
		report(out, k, sites, runs)
	}
	if o.keep {
		return plant(filter(m.sites, func(s *site) bool { return s.verdict == survived || s.verdict == untried }))
	}
	return nil
}

// report prints a line for each site, and then one whose fields a script can sum.
func report(out io.Writer, k *kind, sites []*site, runs int) {
	count := map[verdict]int{}
	for _, s := range sites {
		count[s.verdict]++
		fmt.Fprintln(out, strings.TrimSpace(fmt.Sprintln(s, k.name, s.function.name, s.verdict, s.detail)))
	}
	fmt.Fprintln(out, "total", k.name, "caught", count[caught], "planted", len(sites)-count[unplantable], "unplantable", count[unplantable], "runs", runs)
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
