package queue

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestJobsOfOneSubjectOrCommitTakeTurnsWithoutAWorker(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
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
			q.await(`queued WHERE started`, 1)
			q.wantJobs(left+1, 0)
			close(running.end)
			running = next()
		}
		close(running.end)
		q.await(`river_job WHERE finalized_at IS NULL`, 0)
		q.wantLogged("\n", 0)
	})
}

func TestAJobKeepsItsTurnWhenANewCommitMergesIntoIt(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		next := q.work()
		q.add(pullEvent(10, 1, "a"))
		running := next()
		q.add(pullEvent(10, 2, "a"))
		q.await(`queued WHERE behind <> 0`, 1)
		q.add(pullEvent(10, 2, "b"))
		q.await(`queued WHERE behind <> 0 AND head = 'b'`, 1)
		close(running.end)
		if got := next(); got.Head != "b" {
			t.Errorf("%+v went first", got.Job)
		}
	})
}
