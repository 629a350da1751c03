package baseline

import "strings"

// Match pairs each known entry with at most one of those found, so a second copy of a known bug is new.
// It reports for each found entry whether it is known, and returns the known ones left over.
func Match(known, found []Entry, tree *Tree) (isKnown []bool, left []Entry) {
	always := func(Entry) bool { return true }
	// While its function exists, the same line elsewhere is another bug and not the old one moved.
	vanished := func(e Entry) bool { return tree.lacksFunction(e) }
	isKnown, left = make([]bool, len(found)), known
	for _, round := range []struct {
		key     func(Entry) Entry
		applies func(Entry) bool
	}{
		{inFile, always},
		{inFunction, always},
		{inPackage, vanished},    // the function was renamed
		{inAnyPackage, vanished}, // the function moved to another package
	} {
		open := map[Entry][]int{}
		for i, entry := range found {
			if key := round.key(entry); !isKnown[i] {
				open[key] = append(open[key], i)
			}
		}
		var unmatched []Entry
		for _, entry := range left {
			if key := round.key(entry); len(open[key]) > 0 && round.applies(entry) {
				isKnown[open[key][0]] = true
				open[key] = open[key][1:]
			} else {
				unmatched = append(unmatched, entry)
			}
		}
		left = unmatched
	}
	return isKnown, left
}

func inFile(e Entry) Entry {
	// Space is no part of the key, since gofmt's depends on the code around.
	e.Code = strings.Join(strings.Fields(e.Code), "")
	return e
}

func inFunction(e Entry) Entry {
	e.File = ""
	return inFile(e)
}

func inPackage(e Entry) Entry {
	e.Function = ""
	return inFunction(e)
}

func inAnyPackage(e Entry) Entry {
	e.Package = ""
	return inFunction(e)
}
