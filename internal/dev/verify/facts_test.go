package verify

import (
	"bytes"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// encodedSummaries runs the engine twice on each package, and returns the facts of both runs by function.
func encodedSummaries(t *testing.T, m module) map[string][][]byte {
	var mu sync.Mutex
	encoded := map[string][][]byte{}
	twice := *enginepass.Analyzer
	twice.Name += "twice"
	twice.Run = func(pass *analysis.Pass) (any, error) {
		export := pass.ExportObjectFact
		pass.ExportObjectFact = func(object types.Object, fact analysis.Fact) {
			if fn, ok := object.(*types.Func); ok {
				mu.Lock()
				defer mu.Unlock()
				encoded[fn.FullName()] = append(encoded[fn.FullName()], reflect.ValueOf(fact).Elem().FieldByName("Data").Bytes())
			}
			export(object, fact)
		}
		if _, err := enginepass.Analyzer.Run(pass); err != nil {
			return nil, err
		}
		return enginepass.Analyzer.Run(pass)
	}
	m.analyse(t, &twice)
	return encoded
}

func TestSummariesOfFixtures(t *testing.T) {
	t.Parallel()
	const largest, largestMean = 32 << 10, 2 << 10
	encoded := encodedSummaries(t, "../../../testdata/fixtures")
	total := 0
	for _, name := range slices.Sorted(maps.Keys(encoded)) {
		data := encoded[name][0]
		total += len(data)
		if !bytes.Equal(data, encoded[name][1]) {
			t.Errorf("%s: two runs give different bytes", name)
		}
		if len(data) > largest {
			t.Errorf("%s: %d bytes, want at most %d", name, len(data), largest)
		}
		if decoded, err := summary.Decode(data); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !bytes.Equal(summary.Encode(decoded, nil), data) {
			t.Errorf("%s: decoding and encoding again gives different bytes", name)
		}
	}
	t.Logf("%d summaries take %d bytes", len(encoded), total)
	if len(encoded) == 0 || total > largestMean*len(encoded) {
		t.Errorf("want some summaries, of at most %d bytes on average", largestMean)
	}
}
