package store

import (
	"context"
	"database/sql"
	"sync"
	"testing"
	"time"
)

// A startedJob runs until its end is closed.
type startedJob struct {
	Job
	end chan struct{}
}

// work starts the workers, and returns a function that awaits the next job to start.
func (q *queueRig) work() (next func() startedJob) {
	started := make(chan startedJob)
	var working sync.WaitGroup
	ctx := q.t.Context()
	working.Go(func() {
		err := q.Work(ctx, func(_ context.Context, job Job) error {
			end := make(chan struct{})
			select {
			case started <- startedJob{job, end}:
			case <-ctx.Done():
			}
			select {
			case <-end:
			case <-ctx.Done():
			}
			return nil
		})
		if err != nil {
			q.t.Error(err)
		}
	})
	q.t.Cleanup(working.Wait)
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

func (q *queueRig) await(rows string, n int) {
	q.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); q.count(rows) != n; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			q.t.Fatalf("%s: got %d rows, want %d", rows, q.count(rows), n)
		}
	}
}

func TestJobsOfOneSubjectOrCommitTakeTurnsWithoutAWorker(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		q := newQueueRig(t, location)
		next, event := q.work(), pullEvent(10, 1, "a")
		q.add(event)
		running := next()
		const waiting = 4
		q.add(event, Job{Repo: event.Repo, Head: "a", Run: 1}, Job{Repo: event.Repo, Head: "a", Run: 2}, pullEvent(10, 2, "a"))
		q.await(`queued WHERE behind <> 0`, waiting)
		for range 10 {
			q.add(event)
		}
		for left := waiting; left > 0; left-- {
			q.await(`queued WHERE behind <> 0`, left)
			q.await(`river_job WHERE state = 'running'`, 1)
			q.wantJobs(left+1, 0)
			close(running.end)
			running = next()
		}
		close(running.end)
		q.await(`river_job`, 0)
		q.wantLogged("\n", 0)
	})
}

func TestSlowJobsLeaveRoomForANewcomer(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		q := newQueueRig(t, location)
		q.add(pullEvents(10, sharedWorkers+promptWorkers)...)
		next := q.work()
		for range sharedWorkers + promptPerRepo {
			next()
		}
		for _, repo := range []int64{11, 20} {
			q.add(pullEvent(repo, 1, "a"))
			if got := next().Repo.ID; got != repo {
				t.Errorf("a job of repository %d started, want one of %d", got, repo)
			}
		}
	})
}

func TestAPauseBindsOtherServersAndEndsOnTime(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		first, second := newQueueRig(t, location), newQueueRig(t, location)
		first.add(pullEvent(10, 1, "a"), pullEvent(20, 1, "a"))
		until := time.Now().Add(100 * time.Millisecond).Truncate(time.Millisecond)
		_, err := first.pause(t.Context(), 1, until)
		check(t, err)
		next := second.work()
		for range 2 {
			if next().Repo.Installation == 1 && time.Now().Before(until) {
				t.Error("a job started during the pause")
			}
		}
	})
}

func TestAJobDoesNotStartBeforeWhatMergedIntoItIsCommitted(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		q := newQueueRig(t, location)
		q.add(pullEvent(10, 1, ""))
		var next func() startedJob
		check(t, q.transactIn(t.Context(), 10, func(tx *sql.Tx) error {
			err := q.enqueue(t.Context(), tx, pullEvent(10, 1, "merged"))
			if next = q.work(); IsURL(location) { // SQLite has no second writer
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
