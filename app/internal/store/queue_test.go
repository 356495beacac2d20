package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A queueRig is a store with a log that tests can read.
type queueRig struct {
	*Store
	t      *testing.T
	mu     sync.Mutex
	logged strings.Builder
}

func newQueueRig(t *testing.T, location string) *queueRig {
	t.Helper()
	q := &queueRig{t: t}
	var err error
	q.Store, err = Open(t.Context(), location, slog.New(slog.NewTextHandler(q, nil)), time.Now)
	check(t, err)
	t.Cleanup(func() { q.Close() })
	return q
}

// queueCases runs each case on both databases, with an empty queue.
func queueCases(t *testing.T, cases map[string]func(*testing.T, *queueRig)) {
	t.Helper()
	eachDatabase(t, func(t *testing.T, location string) {
		q := newQueueRig(t, location)
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				q.t = t
				q.logged.Reset()
				q.exec(`DELETE FROM river_job`, `DELETE FROM queued`, `DELETE FROM pauses`, `DELETE FROM paced`, `DELETE FROM acts`)
				test(t, q)
			})
		}
	})
}

func (q *queueRig) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.logged.Write(line)
}

func (q *queueRig) wantLogged(text string, times int) {
	q.t.Helper()
	q.mu.Lock()
	defer q.mu.Unlock()
	if got := strings.Count(q.logged.String(), text); got != times {
		q.t.Errorf("%q is logged %d times, want %d:\n%s", text, got, times, &q.logged)
	}
}

func (q *queueRig) exec(statements ...string) {
	q.t.Helper()
	for _, statement := range statements {
		_, err := q.db.ExecContext(q.t.Context(), statement)
		check(q.t, err)
	}
}

func (q *queueRig) count(rows string) (n int) {
	q.t.Helper()
	check(q.t, q.db.QueryRowContext(q.t.Context(), `SELECT COUNT(*) FROM `+rows).Scan(&n))
	return n
}

func (q *queueRig) add(jobs ...Job) {
	q.t.Helper()
	check(q.t, q.transact(q.t.Context(), func(tx *sql.Tx) (err error) {
		for _, job := range jobs {
			err = errors.Join(err, q.enqueue(q.t.Context(), tx, job))
		}
		return err
	}))
}

// step runs the oldest job, which ends with what then returns.
func (q *queueRig) step(then func() error) (job Job) {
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

func (q *queueRig) wantJobs(all, due int) {
	q.t.Helper()
	backlog, err := q.Backlog(q.t.Context())
	check(q.t, err)
	if got := [3]int{q.count("river_job"), q.count("queued"), backlog.Jobs}; got != [3]int{all, all, due} {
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

func TestCoalescing(t *testing.T) {
	t.Parallel()
	event, outage := pullEvent(10, 1, "a"), failWith(errors.New("GitHub is down"))
	queueCases(t, map[string]func(*testing.T, *queueRig){
		"a burst is one job, and a look at the runs of each commit that it overtook": func(t *testing.T, q *queueRig) {
			push, review := pullEvent(10, 1, "b"), pullEvent(10, 1, "")
			push.Received, review.Received, review.Delivery, review.Repo.Name = noon.Add(1), noon.Add(2), "last", "new/name"
			runs := Job{Repo: event.Repo, Head: "a", Runs: true, Received: noon}
			q.add(event, event, runs, runs, push, review, runs)
			q.wantJobs(2, 2)
			want := review
			want.Head, want.Received = "b", noon
			if diff := cmp.Diff([]Job{want, runs}, []Job{q.step(succeed), q.step(succeed)}); diff != "" {
				t.Error(diff)
			}
			q.add(event, push)
			if q.step(succeed); q.step(succeed) != (Job{Repo: event.Repo, Head: "a", Runs: true}) {
				t.Error("nothing looks at the runs of the overtaken commit")
			}
			q.wantJobs(0, 0)
		},
		"jobs that ask for different things stay apart": func(_ *testing.T, q *queueRig) {
			changes := []func(*Job){
				func(*Job) {},
				func(j *Job) { j.Subject = "pull/2" },
				func(j *Job) { j.Repo.ID++ },
				func(j *Job) { j.Repo.Installation++ },
				func(j *Job) { j.Republish = true },
				func(j *Job) { j.Republish, j.Head = true, "b" },
				func(j *Job) { j.Subject, j.Runs = "", true },
				func(j *Job) { j.Subject, j.Runs, j.Head = "", true, "b" },
				func(j *Job) { j.Run = 1 },
				func(j *Job) { j.Run = 2 },
				func(j *Job) { j.Task = TaskComment },
				func(j *Job) { j.Paced = true },
				func(j *Job) { j.Received, j.Head = time.Time{}, "unstored" },
			}
			for _, change := range changes {
				job := event
				change(&job)
				q.add(job, job)
			}
			q.wantJobs(len(changes), len(changes))
		},
		"an event during a run gets another": func(_ *testing.T, q *queueRig) {
			q.add(event)
			q.step(func() error { q.add(event, event); return nil })
			q.wantJobs(1, 1)
		},
		"an event ends a backoff, and failures do not pile up": func(_ *testing.T, q *queueRig) {
			for range 3 {
				q.add(event)
				q.wantJobs(1, 1)
				q.step(func() error { q.add(event); return outage() })
				q.wantJobs(1, 1)
				q.step(outage)
				q.wantJobs(1, 0)
			}
		},
		"an event waits for no timed or paced job": func(t *testing.T, q *queueRig) {
			for range 2 {
				check(t, q.EnqueueAt(t.Context(), event, noon.AddDate(100, 0, 0)))
				check(t, q.Pace(t.Context(), 1, 2*burstCalls, []Job{event}))
			}
			q.add(event)
			q.wantJobs(3, 1)
		},
		"a job is abandoned only if nothing has asked for it lately": func(_ *testing.T, q *queueRig) {
			q.add(event)
			q.exec(`UPDATE queued SET asked = 0`)
			q.add(event)
			q.step(outage)
			q.wantJobs(1, 0)
			q.exec(`UPDATE queued SET asked = 0`)
			q.step(outage)
			q.wantJobs(0, 0)
			q.wantLogged("job abandoned", 1)
		},
		"a panic is logged and never dropped": func(_ *testing.T, q *queueRig) {
			q.add(event)
			q.exec(`UPDATE queued SET asked = 0`)
			q.step(func() error { panic("a bug") })
			q.wantJobs(1, 0)
			q.wantLogged("panic: a bug", 1)
		},
		"a run that was given up for dead does not end what has merged into its job": func(t *testing.T, q *queueRig) {
			q.add(pullEvent(10, 1, ""))
			q.step(func() error {
				q.exec(`UPDATE river_job SET state = 'available'`)
				q.add(event)
				return nil
			})
			if got := q.step(succeed); got != event {
				t.Errorf("got %+v, want %+v", got, event)
			}
		},
	})
}

func TestLanes(t *testing.T) {
	t.Parallel()
	queueCases(t, map[string]func(*testing.T, *queueRig){"": func(t *testing.T, q *queueRig) {
		want := func(who string, job Job, want lane) {
			t.Helper()
			q.add(job)
			if q.count(fmt.Sprintf(`queued JOIN river_job ON id = job_id WHERE repo_id = %d AND head = '%s' AND lane = %d AND queue = '%s' AND priority = %d`,
				job.Repo.ID, job.Head, want, want.queue(), want.priority())) != 1 {
				t.Errorf("%s is not in lane %d", who, want)
			}
		}
		q.add(pullEvents(10, busyAt)...)
		want("the busy repository", pullEvent(10, 100, "late"), laneBusyRepo)
		want("its neighbour", pullEvent(11, 1, "a"), lanePrompt)
		check(t, q.Accept(t.Context(), Delivery{Job: pullEvent(10, 100, ""), Act: &gate.Act{Kind: gate.Approve, Actor: approver}}))
		want("an approval in the busy repository", pullEvent(10, 100, "late"), lanePrompt)
		want("a neighbour beyond the installation's share", pullEvent(12, 1, "a"), laneBusyInstallation)
		q.add(pullEvents(20, promptPerRepo)...)
		want("another installation's burst", pullEvent(20, 100, "a"), laneQuiet)
		want("a paced job", Job{Repo: gate.Repo{ID: 30}, Head: "a", Paced: true}, laneBackground)
		q.add(pullEvents(30, promptPerRepo)...)
		want("a newcomer for whom no prompt worker is free", pullEvent(40, 1, "a"), laneQuiet)
	}})
}

func TestWait(t *testing.T) {
	t.Parallel()
	limit := Wait{Until: time.Now().Add(time.Hour), Installation: true, Cause: errors.New("rate limit")}
	queueCases(t, map[string]func(*testing.T, *queueRig){
		"of an installation": func(t *testing.T, q *queueRig) {
			q.add(pullEvents(10, 5)...)
			q.add(pullEvent(20, 1, "a"))
			for range 2 {
				q.step(failWith(fmt.Errorf("read: %w", limit)))
				q.wantJobs(6, 1)
			}
			q.add(pullEvent(10, 0, ""), pullEvent(11, 1, "a"), pullEvent(21, 1, "a"))
			q.wantJobs(8, 2)
			q.wantLogged("\n", 1)
			if got := q.count(`river_job WHERE state = 'scheduled' AND queue = 'default' AND scheduled_at BETWEEN '` +
				riverTime(limit.Until.Add(-time.Millisecond)) + `' AND '` + riverTime(limit.Until) + `'`); got != 6 {
				t.Errorf("%d jobs are set for the end of the pause, want 6", got)
			}
		},
		"of one job": func(_ *testing.T, q *queueRig) {
			q.add(pullEvents(10, 3)...)
			for range 2 {
				q.step(failWith(Wait{Until: limit.Until, Cause: limit.Cause}))
			}
			q.wantJobs(3, 1)
			q.wantLogged("\n", 1)
		},
	})
}
