package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestASecondServerOnAFileIsRefused(t *testing.T) {
	t.Parallel()
	location := dbtest.New(t, "sqlite")
	first, second := newRig(t, location), newRig(t, location)
	check(t, first.db.Claim(t.Context()))
	dbtest.WantError(t, second.Work(t.Context(), nil), "another server is using")
	check(t, first.db.Close())
	check(t, second.db.Claim(t.Context()))
}

func TestAJobThatShutdownInterruptsIsDueAtOnce(t *testing.T) {
	t.Parallel()
	q := newRig(t, dbtest.New(t, "sqlite"))
	q.add(pullEvent(10, 1, "a"))
	ctx, shutDown := context.WithCancel(t.Context())
	dbtest.Must(q.Step(ctx, func(int) int { return 0 }, func(ctx context.Context, _ Job) error {
		shutDown()
		return ctx.Err()
	}))(t)
	q.wantJobs(1, 1)
	q.wantLogged("\n", 0)
}

func TestOverlappingStepsRunEachJobOnce(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		const jobs = 20
		q := newRig(t, location)
		q.add(pullEvents(10, jobs)...)
		var runs atomic.Int32
		var workers errgroup.Group
		var together sync.WaitGroup
		together.Add(2)
		for range 2 {
			workers.Go(func() (err error) {
				meet := sync.OnceFunc(func() { together.Done(); together.Wait() })
				for ran := true; ran && err == nil; {
					ran, err = q.Step(t.Context(), func(int) int { return 0 }, func(context.Context, Job) error {
						meet()
						runs.Add(1)
						return nil
					})
				}
				return err
			})
		}
		check(t, workers.Wait())
		if runs.Load() != jobs || q.count(`river_job`) != 0 {
			t.Errorf("%d runs of %d jobs left %d", runs.Load(), jobs, q.count(`river_job`))
		}
	})
}

func TestRetryDelay(t *testing.T) {
	t.Parallel()
	for age, want := range map[time.Duration]time.Duration{0: time.Second, time.Minute: 15 * time.Second, time.Hour: time.Minute, 10 * time.Hour: 10 * time.Minute, giveUpAfter: time.Hour} {
		if got := retryDelay(age); got != want {
			t.Errorf("at age %s: got %s, want %s", age, got, want)
		}
	}
}
