package queue

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

func TestCoalescing(t *testing.T) {
	t.Parallel()
	event, outage := pullEvent(10, 1, "a"), failWith(errors.New("GitHub is down"))
	queueCases(t, map[string]func(*testing.T, *rig){
		"a burst is one job": func(t *testing.T, q *rig) {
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
			q.step(succeed)
			q.wantJobs(0, 0)
		},
		"jobs that ask for different things stay apart": func(_ *testing.T, q *rig) {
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
				func(j *Job) { j.Task = "comment" },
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
		"an event during a run gets another": func(_ *testing.T, q *rig) {
			q.add(event)
			q.step(func() error { q.add(event, event); return nil })
			q.wantJobs(1, 1)
		},
		"an event ends a backoff, and failures do not pile up": func(_ *testing.T, q *rig) {
			for range 3 {
				q.add(event)
				q.wantJobs(1, 1)
				q.step(func() error { q.add(event); return outage() })
				q.wantJobs(1, 1)
				q.step(outage)
				q.wantJobs(1, 0)
			}
		},
		"an event waits for no timed or paced job": func(t *testing.T, q *rig) {
			for range 2 {
				check(t, q.EnqueueAt(t.Context(), event, noon.AddDate(100, 0, 0)))
				check(t, q.Pace(t.Context(), 1, 2*burstCalls, []Job{event}))
			}
			q.add(event)
			q.wantJobs(3, 1)
		},
		"a job is abandoned only if nothing has asked for it lately": func(_ *testing.T, q *rig) {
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
		"a panic is logged and never dropped": func(_ *testing.T, q *rig) {
			q.add(event)
			q.exec(`UPDATE queued SET asked = 0`)
			q.step(func() error { panic("a bug") })
			q.wantJobs(1, 0)
			q.wantLogged("panic: a bug", 1)
		},
		"a run that was given up for dead does not end what has merged into its job": func(t *testing.T, q *rig) {
			q.add(pullEvent(10, 1, ""))
			q.step(func() error {
				check(t, q.resume(t.Context(), dbtest.Must(sqldb.Column[int64](t.Context(), q.db, `SELECT job_id FROM queued`))(t)[0], q.db.ServerName(), func(int64) bool { return false }))
				q.add(event)
				return nil
			})
			if got := q.step(succeed); got != event {
				t.Errorf("got %+v, want %+v", got, event)
			}
		},
	})
}

func TestAJobDoesNotStartBeforeWhatMergedIntoItIsCommitted(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		q.add(pullEvent(10, 1, ""))
		var next func() startedJob
		check(t, q.db.TransactIn(t.Context(), 10, func(tx *sqldb.Tx) error {
			err := q.EnqueueIn(t.Context(), tx, pullEvent(10, 1, "merged"))
			if next = q.work(); sqldb.IsURL(location) { // SQLite has no second writer
				check(t, q.Enqueue(t.Context(), pullEvent(20, 1, "a")))
				if got := next(); got.Repo.ID != 20 {
					t.Errorf("%+v started too soon", got.Job)
				}
			}
			return err
		}))
		if got := next(); got.Head != "merged" {
			t.Errorf("%+v started without what merged into it", got.Job)
		}
	})
}
