package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// memoryBudget is what a run may take before it collects harder.
	memoryBudget = 800 << 20
	// gcPercent spares small runs most of their collections.
	gcPercent = 300
)

// tuneCollector trades memory for time below the budget, and time for memory above it.
// The user's own settings win.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(gcPercent)
	followLiveHeap(struct{}{})
}

// followLiveHeap sets the limit anew after each collection. A fixed one would have
// a module that needs more than the budget collect without pause.
func followLiveHeap(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimit(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), followLiveHeap, struct{}{})
}

func memoryLimit(live uint64) int64 { return int64(max(memoryBudget, live+live/2)) }
