package queue

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

const runningRows = `river_job WHERE state = 'running'`

// markRunning leaves the database as it is when this server has taken every job.
func (q *rig) markRunning(location string) {
	q.t.Helper()
	owners := `jsonb('["earlier","%s"]')`
	if sqldb.IsURL(location) {
		owners = `'{earlier,%s}'`
	}
	q.exec(`UPDATE river_job SET state = 'running', attempted_by = ` + fmt.Sprintf(owners, q.db.ServerName()))
}

func TestOnlyADeadReplicasJobsAreRescued(t *testing.T) {
	t.Parallel()
	location := pgtest.New(t)
	a, b := newRig(t, location), newRig(t, location)
	check(t, a.Enqueue(t.Context(), pullEvent(10, 1, "a")))
	a.markRunning(location)
	for range 3 {
		check(t, b.rescue(t.Context()))
	}
	if b.count(runningRows) != 1 {
		t.Fatal("a live replica's job was taken")
	}
	dbtest.Sever(t, a.db)
	check(t, b.rescue(t.Context()))
	if b.count(runningRows) != 0 {
		t.Error("a dead replica's job was left")
	}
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
	check(t, q.rescue(t.Context()))
	if !again.Republish && !(<-ran).Republish {
		t.Error("no job republishes the checks")
	}
}

func TestAJobWhoseEndWasNotRecordedResumes(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		check(t, q.Enqueue(t.Context(), pullEvent(10, 1, "a")))
		q.markRunning(location)
		looks := func(count, wantRunning int) {
			t.Helper()
			for range count {
				check(t, q.rescue(t.Context()))
			}
			if got := q.count(runningRows); got != wantRunning {
				t.Fatalf("%d jobs are marked as running, want %d", got, wantRunning)
			}
		}
		looks(1, 1) // it may be about to start
		done := q.running.add(1)
		looks(3, 1)
		done()
		looks(1, 1) // its end may be about to be recorded
		looks(1, 0)
	})
}
