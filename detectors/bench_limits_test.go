package detectors_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/fixtures"
)

// benchmarkScan times a scan, reports the most heap that it has in use at once as peak-MiB, and
// returns its report. The collector runs eagerly, so that garbage counts for little.
func benchmarkScan(b *testing.B, c detectors.Change) (report *detectors.Report) {
	b.Helper()
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	runtime.GC()
	before := heapInUse()
	peak, done := before, make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for tick := time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				peak = max(peak, heapInUse())
			case <-done:
				return
			}
		}
	})
	for b.Loop() {
		report = scan(b, c)
	}
	close(done)
	sampler.Wait()
	b.ReportMetric(float64(peak-before)/(1<<20), "peak-MiB")
	return report
}

func heapInUse() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func BenchmarkMostChangedFiles(b *testing.B) {
	head := fixtures.Files{}
	for i := range limit.ChangedFiles.Max {
		head[fmt.Sprintf("src/d%d/f%d.go", i%300, i)] = fixtures.File{Text: fmt.Sprintf("package p%d\n", i)}
	}
	benchmarkScan(b, change(nil, head))
}
