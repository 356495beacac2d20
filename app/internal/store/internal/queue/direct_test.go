package queue

import (
	"context"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// takeJobsDirectly lets a server start jobs without River's workers. The returned function stops it, and waits for them.
func (q *rig) takeJobsDirectly(do func(context.Context, Job) error) (stop func()) {
	q.t.Helper()
	check(q.t, q.db.Claim(q.t.Context()))
	ctx, cancel := context.WithCancel(q.t.Context())
	q.do = do
	stopped := q.direct.open(ctx)
	return func() {
		cancel()
		<-stopped
	}
}

func TestOnlyPromptJobsAreRunDirectly(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q, ran := newRig(t, location), make(chan Job, 10)
		stop := q.takeJobsDirectly(func(_ context.Context, job Job) error {
			ran <- job
			return nil
		})
		q.add(pullEvents(10, promptPerRepo+3)...)
		stop()
		if len(ran) != promptPerRepo || q.count(`river_job`) != 3 {
			t.Errorf("%d jobs ran, and River has %d", len(ran), q.count(`river_job`))
		}
		q.add(pullEvent(20, 1, "after the stop"))
		q.await(`river_job WHERE state = 'available'`, 4)
	})
}

func TestADirectRunIsBlamedForItsServersDeath(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q, started := newRig(t, location), make(chan struct{})
		q.takeJobsDirectly(func(context.Context, Job) error {
			close(started)
			<-t.Context().Done()
			return nil
		})
		q.add(pullEvent(10, 1, "a"))
		<-started
		check(t, q.rescue(t.Context()))
		q.wantJobs(1, 0)
		check(t, q.db.Close())

		next := newRig(t, location)
		next.awaitRescue()
		if job := next.step(succeed); job.Head != "a" || job.Crashes != 1 {
			t.Errorf("got %+v", job)
		}
	})
}

func TestADirectRunThatNeverStartedIsNotLost(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		stop := q.takeJobsDirectly(nil)
		check(t, q.db.Transact(t.Context(), func(tx *sqldb.Tx) error {
			defer stop()
			return q.EnqueueIn(t.Context(), tx, pullEvent(10, 1, "a"))
		}))
		q.await(`river_job WHERE state = 'pending'`, 1)
		q.awaitRescue()
		if job := q.step(succeed); job.Head != "a" || job.Crashes != 0 {
			t.Errorf("got %+v", job)
		}
	})
}

func TestMergesLeaveFewDirectRunsWaiting(t *testing.T) {
	t.Parallel()
	q := newRig(t, dbtest.New(t, "sqlite"))
	stop := q.takeJobsDirectly(nil)
	check(t, q.room.Acquire(t.Context(), wholeRoom))
	for range 3 * promptWorkers {
		q.add(pullEvent(10, 1, "a"))
	}
	if waiting := q.direct.count.Load(); waiting != promptWorkers {
		t.Errorf("%d runs wait for one job", waiting)
	}
	q.room.Release(wholeRoom)
	stop()
	q.wantJobs(1, 1)
}

func TestRescueLeavesAJobThatAWorkerHasJustGot(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		q.add(pullEvent(10, 1, "a"))
		q.work()()
		asked := 0
		check(t, q.reclaim(t.Context(), func(int64) bool {
			asked++
			return asked > 1
		}))
		q.await(`queued WHERE started AND job_id = arrival`, 1)
	})
}
