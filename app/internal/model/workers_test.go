package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// workers run each job on a goroutine of its own, yet only one runs at a time. A job stops when it begins, at each call to GitHub and
// when it ends, and the seed chooses which goes on. All that touches the world happens at those stops, on the history's goroutine.
type workers struct {
	jobs    []*job // those under way
	started int
	// turn is the job that last went on.
	turn atomic.Pointer[job]
	// jobStart is when that job began.
	jobStart moment
	// rests are the moments at which the queue was empty, and no job under way.
	rests []moment

	stopping sync.Mutex
	stops    []stop
}

// A job is one run of one, and is the context of that run.
type job struct {
	context.Context
	workers *workers
	number  int
	start   moment
	// waited is true once it has had to wait for another job.
	waited bool
	over   atomic.Bool
	// err is the queue's own.
	err error
}

// A stop is where one of a job's goroutines waits to go on. The label orders those of one job.
type stop struct {
	job   *job
	label string
	do    func()
	goOn  chan struct{}
}

type jobKey struct{}

// Value stops a job that another has woken by giving up a lock, so that the two do not race. To take the lock is to derive a context, which calls this.
func (j *job) Value(key any) any {
	if j.workers.turn.Load() != j && !j.over.Load() {
		j.stop("", func() {})
	}
	if key == (jobKey{}) {
		return j
	}
	return j.Context.Value(key)
}

// stop returns once it is the job's turn, and the history's goroutine has run do.
func (j *job) stop(label string, do func()) {
	s := stop{j, label, do, make(chan struct{})}
	j.workers.stopping.Lock()
	j.workers.stops = append(j.workers.stops, s)
	j.workers.stopping.Unlock()
	<-s.goOn
}

// step gives each idle worker a job, and goes on until one ends. Another may then be half done. It reports false if there is no job.
func (w *world) step() bool {
	w.reviveIfDead()
	for idle := w.setting.workers - len(w.jobs); idle > 0 && w.startJob(); {
		idle--
	}
	if len(w.jobs) == 0 {
		w.rests = append(w.rests, w.now())
		return false
	}
	w.finishOne()
	w.reviveIfDead()
	return true
}

// startJob takes any one job from the queue, and reports false if there is none.
func (w *world) startJob() bool {
	j := &job{Context: w.life, workers: &w.workers, number: w.started + 1, start: w.now()}
	w.jobs = append(w.jobs, j)
	go func() {
		defer j.over.Store(true)
		_, j.err = w.db.Step(w.ctx, w.random.IntN, func(_ context.Context, queued store.Job) error { return w.runJob(j, queued) })
	}()
	if w.settle(); j.over.Load() {
		return false
	}
	w.started++
	return true
}

// runJob is on the job's goroutine.
func (w *world) runJob(j *job, queued store.Job) (err error) {
	j.stop("", func() {
		if queued.Looks > 0 { // Step ignores delays, and these are there to outlast a lag
			time.Sleep(time.Until(queued.Due))
			w.counts[secondLook]++
		}
		w.tell("  job %d: %s", j.number, w.describeJob(queued))
		j.start = w.now()
	})
	defer func() {
		cause, stack := recover(), []byte(nil)
		if cause != nil {
			stack = debug.Stack()
		}
		j.stop("", func() { w.endJob(j, err, cause, stack) })
	}()
	return errors.Join(w.reconciler.Run(j, queued), j.Err())
}

// endJob stands in for the queue's delays after a failure.
func (w *world) endJob(j *job, err error, panicked any, stack []byte) {
	switch {
	case panicked != nil:
		w.violate("job %d panics: %v\n%s", j.number, panicked, stack)
	case err != nil:
		cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), w.hub.URL, "/"), "\n")
		w.tell("    job %d is to be tried again: %s", j.number, cause)
		until, _, _ := github.LimitedUntil(err)
		time.Sleep(max(time.Until(until), time.Second))
	case w.setting.workers > 1:
		w.tell("    job %d ends", j.number)
	}
}

func (w *world) describeJob(queued store.Job) string {
	words := []string{string(queued.Task), string(queued.Subject)}
	if i := slices.IndexFunc(w.commits, func(c *commit) bool { return c.id == queued.Head }); i >= 0 {
		words = append(words, fmt.Sprint("at ", w.commits[i]))
	}
	if queued.Runs || queued.Run != 0 {
		words = append(words, "for runs")
	}
	if queued.Looks > 0 {
		words = append(words, fmt.Sprint("look ", queued.Looks))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// finishOne lets the jobs go on by turns, until one is over.
func (w *world) finishOne() {
	for busy, idleTurns := len(w.jobs), 0; len(w.jobs) == busy; w.settle() {
		if s, stopped := w.takeStop(); stopped {
			if last := w.turn.Swap(s.job); last != s.job && slices.Contains(w.jobs, last) && s.label != "" {
				w.counts[interleaving]++
			}
			w.jobStart = s.job.start
			w.pass(s)
			continue
		}
		if idleTurns++; idleTurns == patience {
			w.violate("the jobs wait for each other")
			w.end()
		}
		time.Sleep(time.Second) // they may be waiting for the clock
	}
}

func (w *world) pass(s stop) {
	defer close(s.goOn)
	s.do()
}

// takeStop favours the job whose turn it is, so that one can overtake the other by much.
func (w *world) takeStop() (s stop, ok bool) {
	w.stopping.Lock()
	defer w.stopping.Unlock()
	if len(w.stops) == 0 {
		return s, false
	}
	slices.SortStableFunc(w.stops, func(a, b stop) int { return cmp.Or(a.job.number-b.job.number, strings.Compare(a.label, b.label)) })
	i := slices.IndexFunc(w.stops, func(s stop) bool { return s.job == w.turn.Load() })
	if i < 0 || len(w.stops) > 1 && w.chance(w.setting.switches) {
		i = w.random.IntN(len(w.stops))
	}
	s = w.stops[i]
	w.stops = slices.Delete(w.stops, i, i+1)
	return s, true
}

// settle waits until each job has stopped, waits for another or is over.
func (w *world) settle() {
	synctest.Wait()
	w.jobs = slices.DeleteFunc(w.jobs, func(j *job) bool {
		switch {
		case j.err != nil:
			w.violate("the queue fails: %v", j.err)
		case !j.over.Load() && !j.waited && !slices.ContainsFunc(w.stops, func(s stop) bool { return s.job == j }):
			w.tell("    job %d waits for the other", j.number)
			j.waited = true
			w.counts[lockWait]++
		}
		return j.over.Load()
	})
}

// earliestStart returns when the oldest job under way began, or never.
func (w *world) earliestStart() moment {
	earliest := never
	for _, j := range w.jobs {
		earliest = min(earliest, j.start)
	}
	return earliest
}

// patience is far more jobs, or rounds of deliveries, than any history calls for.
const patience = 500

// work empties the queue.
func (w *world) work() {
	for jobs := 0; w.violation == "" && w.step(); jobs++ {
		if jobs == patience {
			w.violate("the queue never empties")
		}
	}
}

// rest goes on until nothing is left to deliver or to do.
func (w *world) rest() {
	for rounds := 0; w.violation == ""; rounds++ {
		w.deliverSome()
		w.work()
		if w.send(w.hub.TakeEvents(), "", nil); len(w.inFlight) == 0 {
			return
		} else if rounds == patience {
			w.violate("the server never stops causing events")
		}
	}
}

// restAfter returns the moment by which the server had done all that it was asked until then, or never.
func (w *world) restAfter(asked moment) moment {
	if i, _ := slices.BinarySearch(w.rests, asked); i < len(w.rests) {
		return w.rests[i]
	}
	return never
}
