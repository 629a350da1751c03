//go:build unix

package verify

import (
	"bytes"
	"fmt"
	"go/types"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/driver"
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
			report(b, small, large)
		})
	}
}

// BenchmarkCommand is BenchmarkTenfold for the whole ctrlvet process and its go list,
// with the dependencies in the cache and the package itself not.
func BenchmarkCommand(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "ctrlvet")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../../cmd/ctrlvet").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			m, edits := newModule(b), 0
			run := func(size int) time.Duration {
				edits++
				m.write(b, "large.go", fmt.Sprintf("%s\n// Edit %d.\n", s.source(size), edits))
				cmd := exec.CommandContext(b.Context(), binary, "-enable=all", ".")
				cmd.Dir = string(m)
				// The finding gives an exit status, so only the output tells that all went well.
				if output, err := cmd.CombinedOutput(); !bytes.Contains(output, []byte("("+s.analyzer)) {
					b.Fatalf("no finding of %s: %v\n%s", s.analyzer, err, output)
				}
				return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			run(1)
			var small, large time.Duration
			for b.Loop() {
				small += run(s.size / 10)
				large += run(s.size)
			}
			report(b, small, large)
		})
	}
}

func report(b *testing.B, small, large time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(small.Seconds()*1000/float64(b.N), "small-cpu-ms")
	b.ReportMetric(large.Seconds()*1000/float64(b.N), "large-cpu-ms")
	b.ReportMetric(float64(large)/float64(small), "ratio")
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
	if len(findings) == 0 || slices.ContainsFunc(findings, func(f driver.Finding) bool { return strings.Contains(f.Message, "not checked") }) {
		b.Fatalf("the times are not those of a full check: %.500s", fmt.Sprint(findings))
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
