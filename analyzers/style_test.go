package analyzers_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// slips are what no message may hold. One may start with a capital, since many start with a name from the code.
var slips = map[string]*regexp.Regexp{
	"is empty":                     regexp.MustCompile(`^$`),
	"ends like a sentence":         regexp.MustCompile(`[.!?]$`),
	"starts like a sentence":       regexp.MustCompile(`^(The|This|That|A|An|It) `),
	"has a gap or a line break":    regexp.MustCompile(`^ | $|  |[\n\t]| [,;]`),
	"has an unfilled verb":         regexp.MustCompile(`%!|(^| )%s( |$)`),
	"has a name that go/ssa made":  regexp.MustCompile(`\w\$\d`),
	"is too long to read in a log": regexp.MustCompile(`.{300}`),
}

func TestMessageStyle(t *testing.T) {
	for _, m := range fixtures(t) {
		for _, f := range m.Findings {
			messages := []string{f.Message}
			for _, related := range f.Related {
				messages = append(messages, related.Message)
			}
			for _, message := range messages {
				for slip, pattern := range slips {
					if pattern.MatchString(message) {
						t.Errorf("%s: %q %s", m.place(f), message, slip)
					}
				}
			}
		}
	}
}

// selfContained are the analyzers whose findings can have cause and effect in one expression.
var selfContained = []string{"ptrcompare", "jsonpatch", "rangecopy", "tombstone", "crd", "requeue", "hotloop", "ctrlvet", "skipped"}

func TestFindingsShowTheirOrigin(t *testing.T) {
	for _, m := range fixtures(t) {
		for _, f := range m.Findings {
			if len(f.Related) == 0 && !slices.Contains(selfContained, f.Analyzer) {
				t.Errorf("%s: %s has no related information", m.place(f), label(f))
			}
			for _, related := range f.Related {
				if !related.Pos.IsValid() {
					t.Errorf("%s: %q has no position", m.place(f), related.Message)
				}
			}
		}
	}
}

func TestASecondBugBehindOneCallIsMentioned(t *testing.T) {
	const want = "Annotations may be nil too, and is written here"
	for _, m := range fixtures(t) {
		for _, f := range m.Findings {
			if strings.HasSuffix(f.Func, "TwoMapsBehindOneCall") && f.Related[len(f.Related)-1].Message == want {
				return
			}
		}
	}
	t.Errorf("no finding says %q", want)
}
