package baseline

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// Match pairs each known entry with at most one of those found, so a second copy of a known bug is new.
// It reports for each found entry whether it is known, and returns the known ones left over.
func Match(known, found []Entry, tree *Tree) (isKnown []bool, left []Entry) {
	isKnown = make([]bool, len(found))
	pairs := pair(known, found, tree)
	for k, entry := range known {
		if f, ok := pairs[k]; ok {
			isKnown[f] = true
		} else {
			left = append(left, entry)
		}
	}
	return isKnown, left
}

// pair maps indices of known to indices of found.
func pair(known, found []Entry, tree *Tree) map[int]int {
	always := func(Entry) bool { return true }
	// While its function exists, the same line elsewhere is another bug and not the old one moved.
	vanished := func(e Entry) bool { return tree.lacksFunction(e) }
	pairs, isKnown := map[int]int{}, make([]bool, len(found))
	for _, round := range []struct {
		key     func(Entry) Entry
		applies func(Entry) bool
	}{
		{inFile, always},
		{inFunction, always},
		{inAnyCategory, always},  // a line can have several causes, of which the nearest gives the category
		{inPackage, vanished},    // the function was renamed
		{inAnyPackage, vanished}, // the function moved to another package
	} {
		open := map[Entry][]int{}
		for i, entry := range found {
			if key := round.key(entry); !isKnown[i] {
				open[key] = append(open[key], i)
			}
		}
		for k, entry := range known {
			_, paired := pairs[k]
			if key := round.key(entry); !paired && len(open[key]) > 0 && round.applies(entry) {
				pairs[k], isKnown[open[key][0]] = open[key][0], true
				open[key] = open[key][1:]
			}
		}
	}
	return pairs
}

func inFile(e Entry) Entry {
	// Space is no part of the key, since gofmt's depends on the code around.
	e.Code = strings.Join(strings.Fields(e.Code), "")
	e.Category = rule.Whole(e.Analyzer, e.Category)
	return e
}

func inFunction(e Entry) Entry {
	e.File = ""
	return inFile(e)
}

func inAnyCategory(e Entry) Entry {
	e.Category = ""
	return inFunction(e)
}

func inPackage(e Entry) Entry {
	e.Function = ""
	return inFunction(e)
}

func inAnyPackage(e Entry) Entry {
	e.Package = ""
	return inFunction(e)
}
