package settings

import (
	"flag"
	"fmt"
	"go/token"
	"strings"
)

// A List is an option that holds several values.
type List struct {
	// Key is the name of the flag. With the dot as nesting, it is also the key in a configuration file.
	Key    string
	Usage  string
	Values *[]string
	// Check vets the form of one value. It is nil for names of analyzers, which package rule knows.
	Check func(string) error
}

// Lists returns the list options of s, so that flags and files offer the same ones.
func (s *Settings) Lists() []List {
	return []List{
		{"enable", "add these `names` to the defaults: analyzer, analyzer/category, all or staticcheck", &s.Enable, nil},
		{"disable", "switch off these `names`: analyzer or analyzer/category; wins over -enable", &s.Disable, nil},
		{"only", "run just these `names`", &s.Only, nil},
		{"exclude", "report nothing in these `paths`, which may hold * and **", &s.Exclude, checkExcluded},
		{"rbac.sources", "check permissions against only these `paths`: files, kustomizations or charts", &s.RBAC.Sources, checkPath},
		{"rbac.exclude", "take no roles from these `paths`", &s.RBAC.Exclude, checkPath},
		{"model.notfound-filters", "library `functions` that return nil for a NotFound error", &s.Model.NotFoundFilters, checkFunction},
		{"model.fatal", "library `functions` that never return", &s.Model.Fatal, checkFunction},
		{"model.allocators", "library `functions` that return and leave no nil map", &s.Model.Allocators, checkFunction},
		{"model.defaulters", "library `functions` that fill in optional pointers", &s.Model.Defaulters, checkFunction},
		{"model.readers", "library `functions` that neither change nor keep their arguments", &s.Model.Readers, checkFunction},
	}
}

// AddFlags defines a flag for every option. A list is comma-separated, and repeating its flag adds to it.
func (s *Settings) AddFlags(flags *flag.FlagSet) {
	for _, list := range s.Lists() {
		flags.Func(list.Key, list.Usage, func(text string) error {
			*list.Values = append(*list.Values, Split(text)...)
			return nil
		})
	}
	flags.Var(&s.MinSeverity, "min-severity", "hide findings below this `severity`: error, warning or note")
	flags.BoolVar(&s.Tests, "test", false, "also report findings in test files")
}

// Split returns the values of a comma-separated list.
func Split(text string) []string {
	var values []string
	for value := range strings.SplitSeq(text, ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func checkFunction(name string) error {
	base := name[strings.LastIndexByte(name, '/')+1:]
	dot := strings.LastIndexByte(base, '.')
	if dot <= 0 || !token.IsIdentifier(base[dot+1:]) || strings.ContainsAny(name, "()* \t") {
		return fmt.Errorf("%q names no function; write import/path.Func or import/path.Type.Method", name)
	}
	return nil
}

func checkPath(name string) error {
	if strings.ContainsAny(name, "*?") {
		return fmt.Errorf("%q is a pattern; name a file or a directory", name)
	}
	return nil
}
