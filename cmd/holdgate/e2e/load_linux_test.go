package e2e_test

// The load benchmarks run the binary against the stand-in, on loopback:
//
//	go test ./cmd/holdgate/e2e -run '^$' -bench . -benchtime 1x -timeout 30m
//
// Each is one scenario of a fixed size, on each database that is at hand.

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// Deliveries arrive on a schedule that does not wait for answers, while the workers judge the earlier ones.
// Latency counts from the scheduled time, so a stall is charged to every delivery that it delays.
// The first second, in which the server opens its connections, is reported apart.
func BenchmarkAcknowledge(b *testing.B) {
	const perSecond, seconds = 200, 10
	benchmarkEach(b, func(b *testing.B, w *world) {
		changes := w.changes(perSecond*(1+seconds), oneInTen)
		latencies := make([]time.Duration, len(changes))
		taken := make(chan event, len(changes))
		var senders sync.WaitGroup
		start := time.Now()
		for i, c := range changes {
			scheduled := start.Add(time.Duration(i) * time.Second / perSecond)
			time.Sleep(time.Until(scheduled))
			senders.Go(func() {
				status, _ := w.offer(c.delivery)
				if latencies[i] = time.Since(scheduled); acknowledges(status) {
					taken <- c
				}
			})
		}
		senders.Wait()
		b.ReportMetric(slices.Max(latencies[:perSecond]).Seconds()*1000, "worst-cold-ms")
		reportPercentiles(b, latencies[perSecond:], 50, 99, 100)
		b.ReportMetric(float64(len(changes)-len(taken)), "errors")
		var acknowledged []event
		for len(taken) > 0 {
			acknowledged = append(acknowledged, <-taken)
		}
		w.awaitVerdicts(acknowledged)
	})
}

// One pull request at a time reaches a server that has been at rest.
func BenchmarkIdleVerdict(b *testing.B) {
	const samples, rest = 101, 50 * time.Millisecond
	for _, kind := range []string{"clean", "held"} {
		b.Run(kind, func(b *testing.B) {
			benchmarkEach(b, func(b *testing.B, w *world) {
				var latencies []time.Duration
				for _, c := range w.changes(samples, func(int) bool { return kind == "held" }) {
					time.Sleep(rest)
					start := time.Now()
					w.send(deliveries{c.delivery})
					w.awaitCheck(c)
					latencies = append(latencies, time.Since(start))
					w.drain()
					c.want()
				}
				reportPercentiles(b, latencies, 50, 99)
			})
		})
	}
}

// Pull requests arrive as fast as the server takes them. The time runs from the first delivery to the last verdict.
func BenchmarkDrain(b *testing.B) {
	for _, size := range []int{1000, 10000, 20000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			benchmarkEach(b, func(b *testing.B, w *world) {
				changes := w.changes(size, oneInTen)
				earlier, start := len(w.github.Requests()), time.Now()
				if taken := flood(changes, []*server{w.server}, func() {}); len(taken) != size {
					b.Fatalf("%d of %d deliveries were acknowledged", len(taken), size)
				}
				b.ReportMetric(w.awaitVerdicts(changes).Sub(start).Seconds(), "drain-s")
				b.ReportMetric(float64(len(w.github.Requests())-earlier)/float64(size), "calls/PR")
			})
		})
	}
}

// benchmarkEach runs a scenario on a new server for each database, and adds what the process used in its whole life.
func benchmarkEach(b *testing.B, scenario func(*testing.B, *world)) {
	if os.Getenv("HOLDGATE_TEST_OCTOKIT") != "" {
		b.Fatal("unset HOLDGATE_TEST_OCTOKIT: validation would be most of what is measured")
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(engines))) {
		b.Run(name, func(b *testing.B) {
			w := newWorldOn(b, engines[name], smallRepository()...)
			w.advanceMain(news)
			scenario(b, w)
			b.ReportMetric(w.peakMemory(), "peak-MiB")
			w.stop()
			b.ReportMetric((w.cmd.ProcessState.UserTime() + w.cmd.ProcessState.SystemTime()).Seconds(), "server-cpu-s")
			b.ReportMetric(0, "ns/op") // which leaves it out: it would count the set-up
		})
	}
}

const packages, filesPerPackage = 20, 10

// smallRepository has 200 source files of 2 KB, a workflow, an editor task and a policy.
func smallRepository() []githubtest.Edit {
	sources := files{"go.mod": "module example.invalid/widgets\n", "Makefile": "test:\n\tgo test ./...\n"}
	for i := range packages * filesPerPackage {
		sources[sourcePath(i)] = source(fmt.Sprint("file ", i))
	}
	return []githubtest.Edit{sources, workflow("go vet", "go test"), held, policy("approval: {count: 1}\n")}
}

func sourcePath(i int) string {
	return fmt.Sprintf("src/part%d/file%d.go", i%packages, i/packages%filesPerPackage)
}

func source(comment string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "// %s\npackage part\n", comment)
	for i := range 50 {
		fmt.Fprintf(&text, "\nfunc scale%d(n int) int { return n * %d }\n", i, i)
	}
	return text.String()
}

func oneInTen(i int) bool { return i%10 == 0 }

// changes opens pull requests that each edit three source files in a way of their own. A held one edits the task too.
func (w *world) changes(n int, holds func(int) bool) (changes []event) {
	for i := range n {
		branch := fmt.Sprint("change-", i)
		edits := files{}
		for j := range 3 {
			edits[sourcePath(3*i+j)] = source(fmt.Sprint(branch, " ", j))
		}
		if holds(i) {
			maps.Copy(edits, task("./"+branch+".sh"))
		}
		changes = append(changes, w.opening(branch, edits, holds(i)))
	}
	return changes
}

// awaitCheck asks the stand-in and not the database, which would slow the server.
func (w *world) awaitCheck(e event) {
	w.t.Helper()
	poll(w.t, time.Millisecond, "a verdict", func() bool {
		run, _ := w.repo.Check(e.commit, checkName)
		return run.Conclusion != ""
	})
}

// awaitVerdicts returns the time at which the last check was there, once it has seen that all are right.
func (w *world) awaitVerdicts(events []event) (done time.Time) {
	w.t.Helper()
	for _, e := range events {
		w.awaitCheck(e)
	}
	done = time.Now()
	w.wantEffects(events)
	return done
}

// peakMemory is the server's largest resident size, in MiB. The figure that wait(2) gives would count this process too.
func (s *server) peakMemory() (mebibytes float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	check(s.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(peak, &kibibytes)
	check(s.t, err)
	return kibibytes / 1024
}

func reportPercentiles(b *testing.B, latencies []time.Duration, percentiles ...int) {
	slices.Sort(latencies)
	for _, p := range percentiles {
		rank := (len(latencies)*p + 99) / 100
		b.ReportMetric(latencies[rank-1].Seconds()*1000, fmt.Sprintf("p%d-ms", p))
	}
}
