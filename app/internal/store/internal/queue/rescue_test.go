package queue

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

func TestOnlyADeadReplicasJobsAreRescued(t *testing.T) {
	t.Parallel()
	location := pgtest.New(t)
	a, b := newRig(t, location), newRig(t, location)
	a.add(pullEvent(10, 1, "a"))
	_, die := a.workUntilDeath(1)
	check(t, b.rescue(t.Context()))
	b.wantJobs(1, 0)
	die()
	b.awaitRescue()
	b.wantJobs(1, 1)
}

func TestAJobThatIsCutOffStopsAndIsRepublished(t *testing.T) {
	t.Parallel()
	q := newRig(t, pgtest.New(t))
	check(t, q.Enqueue(t.Context(), pullEvent(10, 1, "a")))
	started, ran := make(chan context.Context), make(chan Job, 2)
	write := func(ctx context.Context) error { return q.db.ExecIn(ctx, 10, `DELETE FROM pauses`) }
	var once sync.Once
	q.workUntilCleanup(func(ctx context.Context, job Job) error {
		once.Do(func() {
			started <- ctx
			<-ctx.Done()
		})
		err := write(ctx)
		if err == nil {
			ran <- job
		}
		return err
	})
	first := <-started
	dbtest.Sever(t, q.db)
	if err := write(first); !errors.Is(err, sqldb.ErrCutOff) {
		t.Errorf("a write of the job: got %v", err)
	}
	again := <-ran
	if again.Crashes != 0 {
		t.Errorf("a lost connection counts as %d crashes", again.Crashes)
	}
	check(t, q.rescue(t.Context()))
	if !again.Republish && !(<-ran).Republish {
		t.Error("no job republishes the checks")
	}
}

func TestAJobWhoseEndWasNotRecordedResumes(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		q.add(pullEvent(10, 1, "a"))
		next := q.work()
		next()
		check(t, q.rescue(t.Context()))
		q.wantJobs(1, 0)
		q.running.active.Clear()
		check(t, q.rescue(t.Context()))
		if again := next(); again.Head != "a" || again.Crashes != 0 {
			t.Errorf("got %+v", again.Job)
		}
	})
}
