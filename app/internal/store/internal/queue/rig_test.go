package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

var check = dbtest.Check

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// A rig is a queue with a log that tests can read.
type rig struct {
	*Queue
	t      testing.TB
	mu     sync.Mutex
	logged strings.Builder
}

func newRig(t testing.TB, location string) *rig {
	t.Helper()
	q := &rig{t: t}
	q.Queue = dbtest.Must(New(dbtest.Open(t, location), slog.New(slog.NewTextHandler(q, nil))))(t)
	return q
}

// queueCases runs each case on both databases, with an empty queue.
func queueCases(t *testing.T, cases map[string]func(*testing.T, *rig)) {
	t.Helper()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				q.t = t
				q.logged.Reset()
				dbtest.Must(q.client.JobDeleteMany(t.Context(), river.NewJobDeleteManyParams().UnsafeAll()))(t)
				q.exec(`DELETE FROM queued`, `DELETE FROM crashes`, `DELETE FROM pauses`, `DELETE FROM paced`, `DELETE FROM acts`)
				test(t, q)
			})
		}
	})
}

func (q *rig) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.logged.Write(line)
}

func (q *rig) wantLogged(text string, times int) {
	q.t.Helper()
	q.mu.Lock()
	defer q.mu.Unlock()
	if got := strings.Count(q.logged.String(), text); got != times {
		q.t.Errorf("%q is logged %d times, want %d:\n%s", text, got, times, &q.logged)
	}
}

func (q *rig) exec(statements ...string) {
	q.t.Helper()
	dbtest.Exec(q.t, q.db, statements...)
}

func (q *rig) count(rows string) int {
	q.t.Helper()
	return dbtest.Count(q.t, q.db, rows)
}

func (q *rig) await(rows string, n int) {
	q.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); q.count(rows) != n; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			q.t.Fatalf("%s: got %d rows, want %d", rows, q.count(rows), n)
		}
	}
}

func (q *rig) add(jobs ...Job) {
	q.t.Helper()
	check(q.t, q.db.Transact(q.t.Context(), func(tx *sqldb.Tx) (err error) {
		for _, job := range jobs {
			err = errors.Join(err, q.EnqueueIn(q.t.Context(), tx, job))
		}
		return err
	}))
}

// step runs the oldest job, which ends with what then returns.
func (q *rig) step(then func() error) (job Job) {
	q.t.Helper()
	ran, err := q.Step(q.t.Context(), func(int) int { return 0 }, func(_ context.Context, got Job) error {
		job = got
		return then()
	})
	if err != nil || !ran {
		q.t.Fatalf("ran a job: %t, with error %v", ran, err)
	}
	return job
}

// A startedJob runs until its end is closed.
type startedJob struct {
	Job
	end chan struct{}
}

// workUntilCleanup runs Work for as long as the test.
func (q *rig) workUntilCleanup(do func(context.Context, Job) error) {
	var working errgroup.Group
	working.Go(func() error { return q.Work(q.t.Context(), do) })
	q.t.Cleanup(func() { check(q.t, working.Wait()) })
}

// work starts the workers, and returns a function that awaits the next job to start.
func (q *rig) work() (next func() startedJob) {
	started, over := make(chan startedJob), q.t.Context().Done()
	q.workUntilCleanup(func(_ context.Context, job Job) error {
		end := make(chan struct{})
		select {
		case started <- startedJob{job, end}:
		case <-over:
		}
		select {
		case <-end:
		case <-over:
		}
		return nil
	})
	return func() (job startedJob) {
		q.t.Helper()
		select {
		case job = <-started:
		case <-time.After(lookAgainAfter * 2 / 3):
			q.t.Fatal("no job starts")
		}
		return job
	}
}

func (q *rig) wantJobs(all, due int) {
	q.t.Helper()
	backlog, err := q.Backlog(q.t.Context())
	check(q.t, err)
	if got := [3]int{q.count("queued JOIN river_job ON id = job_id"), q.count("queued"), backlog.Jobs}; got != [3]int{all, all, due} {
		q.t.Fatalf("got %v jobs, tickets and due jobs, want %d in all and %d due", got, all, due)
	}
}

func succeed() error { return nil }

func failWith(err error) func() error { return func() error { return err } }

// pullEvent is the job of a delivery for a pull request. A repository's installation is its id's tens.
func pullEvent(repo int64, pull int, head string) Job {
	return Job{
		Repo: gate.Repo{ID: repo, Installation: repo / 10}, Subject: gate.NewSubject(gate.PullKind, strconv.Itoa(pull)), Head: head, Received: noon,
	}
}

func pullEvents(repo int64, n int) (jobs []Job) {
	for pull := range n {
		jobs = append(jobs, pullEvent(repo, pull, fmt.Sprint("head", pull)))
	}
	return jobs
}
