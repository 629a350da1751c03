package rule

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
)

// Validate checks every value of s, and suggests the nearest name for an unknown one.
// The analyzers are those on offer: with SA checks among them, "staticcheck" is a name too.
func Validate(s settings.Settings, analyzers []*analysis.Analyzer) error {
	lists := s.Lists()
	for _, override := range s.Overrides {
		if err := override.Check(); err != nil {
			return err
		}
		lists = append(lists, override.Lists()...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Severities)) {
		if err := CheckGraded(name, analyzers); err != nil {
			return fmt.Errorf("severity: %w", err)
		}
	}
	for _, list := range lists {
		for _, value := range *list.Values {
			if err := CheckValue(list, value, analyzers); err != nil {
				return fmt.Errorf("%s: %w", list.Key, err)
			}
		}
	}
	return nil
}

// CheckGraded checks a name that is given a severity.
func CheckGraded(name string, analyzers []*analysis.Analyzer) error {
	return CheckValue(settings.List{}, name, analyzers)
}

// CheckValue is Validate for one value of a list.
func CheckValue(list settings.List, value string, analyzers []*analysis.Analyzer) error {
	if list.Check != nil {
		return list.Check(value)
	}
	var known []string
	for _, analyzer := range analyzers {
		if r := Of(analyzer); r != nil {
			known = append(known, r.names()...)
		} else if isStaticcheck(analyzer.Name) {
			known = append(known, analyzer.Name, staticcheck)
		}
	}
	switch {
	case list.Key == "enable":
		known = append(known, all)
	case value == all && list.Key == "disable":
		return errors.New(`"all" would leave nothing to check, as disable wins over enable; name the analyzers`)
	}
	if !slices.Contains(known, value) && (value == staticcheck || isStaticcheck(value)) && !slices.Contains(known, staticcheck) {
		return fmt.Errorf("%q is not built into this program; use its own Staticcheck", value)
	}
	return checkName(value, known)
}

// CheckIgnored checks a name in an ignore directive. A directive is valid in every driver or in none.
func CheckIgnored(name string) error {
	if isStaticcheck(name) {
		return nil
	}
	var known []string
	for _, ruleName := range slices.Sorted(maps.Keys(rules)) {
		known = append(known, rules[ruleName].names()...)
	}
	return checkName(name, append(known, staticcheck))
}

func checkName(name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	analyzer, _, hasCategory := strings.Cut(name, "/")
	if !hasCategory || !slices.Contains(known, analyzer) {
		return suggest.Unknown("analyzer", name, known)
	}
	own := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.HasPrefix(k, analyzer+"/") })
	if len(own) == 0 {
		own = []string{analyzer}
	}
	return suggest.Unknown("category", name, own)
}
