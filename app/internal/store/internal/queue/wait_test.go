package queue

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestWait(t *testing.T) {
	t.Parallel()
	limit := Wait{Until: time.Now().Add(time.Hour), Installation: true, Cause: errors.New("rate limit")}
	queueCases(t, map[string]func(*testing.T, *rig){
		"of an installation": func(_ *testing.T, q *rig) {
			q.add(pullEvents(10, 5)...)
			q.add(pullEvent(20, 1, "a"))
			for range 2 {
				q.step(failWith(fmt.Errorf("read: %w", limit)))
				q.wantJobs(6, 1)
			}
			q.add(pullEvent(10, 0, ""), pullEvent(11, 1, "a"), pullEvent(21, 1, "a"))
			q.wantJobs(8, 2)
			q.wantLogged("\n", 1)
			q.workUntilCleanup(func(context.Context, Job) error { return nil })
			q.await(fmt.Sprintf(`queued JOIN river_job ON id = job_id WHERE state = 'scheduled' AND queue = 'default' AND due = %d`, limit.Until.UnixMilli()), 6)
			q.await(`queued`, 6)
		},
		"of one job": func(_ *testing.T, q *rig) {
			q.add(pullEvents(10, 3)...)
			for range 2 {
				q.step(failWith(Wait{Until: limit.Until, Cause: limit.Cause}))
			}
			q.wantJobs(3, 1)
			q.wantLogged("\n", 1)
		},
	})
}

func TestAPauseBindsOtherServersAndEndsOnTime(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		first, second := newRig(t, location), newRig(t, location)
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
