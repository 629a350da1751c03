//go:build unix

package verify

import (
	"go/types"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// BenchmarkTenfold reports the CPU time of all analyzers on each shape, at its size and at a tenth of it,
// and their ratio, which should stay below 20. It leaves out loading, whose fixed cost would flatter that.
func BenchmarkTenfold(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			var small, large time.Duration
			for b.Loop() {
				small += measure(b, s.source(s.size/10), 10)
				large += measure(b, s.source(s.size), 1)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(small.Seconds()*1000/float64(b.N), "small-cpu-ms")
			b.ReportMetric(large.Seconds()*1000/float64(b.N), "large-cpu-ms")
			b.ReportMetric(float64(large)/float64(small), "ratio")
		})
	}
}

// measure returns the mean CPU time of some runs of all analyzers on the source.
func measure(b *testing.B, source string, runs int) (mean time.Duration) {
	m := newModule(b)
	m.write(b, "large.go", source)
	findings := m.analyse(b, &analysis.Analyzer{Name: "measure", Doc: "time the analyzers", Run: func(pass *analysis.Pass) (any, error) {
		runtime.GC()
		start := cpuTime(b)
		for range runs {
			alone := *pass
			alone.ResultOf = map[*analysis.Analyzer]any{}
			alone.ExportObjectFact = func(types.Object, analysis.Fact) {}
			alone.ImportObjectFact = func(types.Object, analysis.Fact) bool { return false }
			if err := runAll(&alone, analyzers.All()); err != nil {
				return nil, err
			}
		}
		mean = (cpuTime(b) - start) / time.Duration(runs)
		return nil, nil
	}})
	if len(findings) != 1 || strings.Contains(findings[0].Message, "not checked") {
		b.Logf("the times are not those of a full check, which has one finding: %v", findings)
	}
	return mean
}

func runAll(pass *analysis.Pass, list []*analysis.Analyzer) (err error) {
	for _, analyzer := range list {
		if _, done := pass.ResultOf[analyzer]; done {
			continue
		}
		if err := runAll(pass, analyzer.Requires); err != nil {
			return err
		}
		pass.Analyzer = analyzer
		if pass.ResultOf[analyzer], err = analyzer.Run(pass); err != nil {
			return err
		}
	}
	return nil
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Error(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
