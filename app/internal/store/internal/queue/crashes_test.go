package queue

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// workUntilDeath returns once n jobs have started. None ends, and after die this server records nothing more.
func (q *rig) workUntilDeath(n int) (jobs []Job, die func()) {
	q.t.Helper()
	ctx, stop := context.WithCancel(q.t.Context())
	started, over := make(chan Job, 100), q.t.Context().Done()
	go func() {
		_ = q.Work(ctx, func(_ context.Context, job Job) error { // it outlives its database
			started <- job
			<-over
			return nil
		})
	}()
	for range n {
		select {
		case job := <-started:
			jobs = append(jobs, job)
		case <-time.After(20 * time.Second):
			q.t.Fatal("no job starts")
		}
	}
	return jobs, func() {
		stop()
		check(q.t, q.db.Close())
		if len(started) > 0 {
			q.t.Errorf("%+v started too", <-started)
		}
	}
}

// awaitRescue allows for PostgreSQL, which takes a moment to end a dead server's session.
func (q *rig) awaitRescue() {
	q.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); q.count(`queued JOIN river_job ON id = job_id WHERE state IN ('running', 'pending')`) > 0; {
		if check(q.t, q.rescue(q.t.Context())); time.Now().After(deadline) {
			q.t.Fatal("a dead server's job was left")
		}
	}
}

func (q *rig) blame(job Job, servers ...string) {
	q.t.Helper()
	for _, server := range servers {
		check(q.t, q.db.Transact(q.t.Context(), func(tx *sqldb.Tx) error { return blame(q.t.Context(), tx, job, server) }))
	}
}

func TestASecondCrashIsBlamedOnOneJobAlone(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		q.add(pullEvents(10, 3)...)
		_, die := q.workUntilDeath(3)
		die()

		q = newRig(t, location)
		q.awaitRescue()
		alone, die := q.workUntilDeath(1)
		q.add(pullEvent(20, 1, "newcomer"))
		q.await(`river_job WHERE state IN ('running', 'pending') AND args ->> 'head' = 'newcomer'`, 1)
		die()

		q = newRig(t, location)
		q.awaitRescue()
		for range 4 {
			got, want := q.step(succeed), 1
			switch got.Head {
			case alone[0].Head:
				want = 2
			case "newcomer":
				want = 0
			}
			if got.Crashes != want {
				t.Errorf("%s has %d crashes, want %d", got.Head, got.Crashes, want)
			}
		}
	})
}

func TestCrashes(t *testing.T) {
	t.Parallel()
	event := pullEvent(10, 1, "a")
	want := func(q *rig, crashes int, then func() error) {
		q.t.Helper()
		if got := q.step(then).Crashes; got != crashes {
			q.t.Errorf("got %d crashes, want %d", got, crashes)
		}
	}
	queueCases(t, map[string]func(*testing.T, *rig){
		"outlast merges and retries, but not a success": func(_ *testing.T, q *rig) {
			q.blame(event, "1", "2")
			q.add(event, pullEvent(10, 1, ""))
			want(q, 2, failWith(errors.New("GitHub is down")))
			q.add(event)
			want(q, 2, failWith(Wait{Until: time.Now()}))
			want(q, 2, succeed)
			q.add(event)
			want(q, 0, succeed)
		},
		"are taken back by a server that was only cut off": func(t *testing.T, q *rig) {
			q.blame(event, "1", q.db.ServerName())
			q.add(event)
			want(q, 1, failWith(ErrUnfinished))
			if check(t, q.rescue(t.Context())); q.count(`crashes`) != 1 {
				t.Error("other servers would still count it")
			}
		},
		"end a job that keeps causing them, until there is a new commit": func(t *testing.T, q *rig) {
			q.blame(event, "1", "2", "3", "4", "5")
			for _, job := range []Job{event, event, pullEvent(10, 1, "")} {
				q.add(job)
				if !q.step(succeed).IsHopeless {
					t.Error("the job was not told")
				}
				q.wantJobs(0, 0)
			}
			q.blame(event, "6", "7")
			q.add(event)
			q.step(func() error { t.Error("the job ran"); return nil })
			q.wantLogged(`level=ERROR msg="job given up`, 4)
			q.add(pullEvent(10, 1, "b"))
			want(q, dropAtCrashes, succeed)
		},
		"are pruned only when no job has them": func(t *testing.T, q *rig) {
			q.blame(event, "1")
			q.blame(pullEvent(10, 2, "b"), "1")
			q.add(event)
			if check(t, q.Prune(t.Context(), time.Now().Add(2*crashesKeptFor))); q.count(`crashes`) != 1 {
				t.Errorf("%d are left, want 1", q.count(`crashes`))
			}
			want(q, 1, succeed)
		},
	})
}

func TestASuspectStopsTheOthersOnlyOnce(t *testing.T) {
	t.Parallel()
	q := newRig(t, dbtest.New(t, "sqlite"))
	suspect := &river.Job[Job]{JobRow: &rivertype.JobRow{Queue: suspectQueue}, Args: pullEvent(10, 1, "a")}
	for _, wantRoom := range []bool{false, true} {
		leave := dbtest.Must(q.enterRoom(t.Context(), suspect))(t)
		if hasRoom := q.room.TryAcquire(1); hasRoom != wantRoom {
			t.Errorf("another job may start: %t, want %t", hasRoom, wantRoom)
		}
		leave()
	}
}

func TestAnOrderlyStopIsNoCrashEvenIfAJobIgnoresIt(t *testing.T) {
	t.Parallel()
	location := dbtest.New(t, "sqlite")
	q := newRig(t, location)
	q.add(pullEvents(10, 2)...)
	ctx, stop := context.WithCancel(t.Context())
	started := make(chan Job, 2)
	check(t, q.Work(ctx, func(ctx context.Context, job Job) error {
		if started <- job; len(started) == 2 {
			stop()
		}
		if job.Head == "head0" {
			ctx = t.Context()
		}
		<-ctx.Done()
		return ctx.Err()
	}))
	check(t, q.db.Close())
	q = newRig(t, location)
	q.awaitRescue()
	if q.wantJobs(2, 2); q.count(`crashes`) != 0 {
		t.Error("the stop counts as a crash")
	}
}
