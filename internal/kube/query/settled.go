package query

import (
	"sort"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// lastSettled returns the time of the last request before the given time that leaves no change
// to the object pending on any path that goes on, or 0. A search for pending changes can stop there.
func (h *History) lastSettled(object *flow.Value, time int) int {
	if h.settled == nil {
		const stepsPerEvent = 32 // giving up only makes those searches longer
		h.settled = map[*flow.Value][]int{}
		h.Try(stepsPerEvent*len(h.Events), h.findSettled)
	}
	times := h.settled[object]
	if i := sort.SearchInts(times, time); i > 0 {
		return times[i-1]
	}
	return 0
}

func (h *History) findSettled() {
	returned, requests := bdd.False, h.Requests
	unsent, seen := map[*flow.Value]flow.Cond{}, map[*flow.Value]int{}
	for _, e := range h.Events {
		if e.Kind == flow.Returned {
			returned = h.Or(returned, e.Cond)
		}
		for ; len(requests) > 0 && requests[0].Time == e.Time; requests = requests[1:] {
			object := requests[0].Object
			for _, c := range h.changes[object][seen[object]:] {
				if c.Time > e.Time {
					break
				}
				if seen[object]++; c.Certain() && len(c.Path) > 0 {
					unsent[object] = h.Or(unsent[object], c.Cond)
				}
			}
			if unsent[object] = h.And(unsent[object], requests[0].Cond.Not()); h.Implies(unsent[object], returned) {
				unsent[object], h.settled[object] = bdd.False, append(h.settled[object], e.Time)
			}
		}
	}
}
