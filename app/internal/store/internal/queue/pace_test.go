package queue

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestPaceSpreadsEachInstallationsJobs(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		// pace queues jobs for a range of pull requests, and checks how many jobs of all are scheduled for later.
		pace := func(installation int64, from, to, want int) {
			t.Helper()
			check(t, q.Pace(t.Context(), installation, burstCalls/5, pullEvents(10*installation, to)[from:]))
			if got := q.count(`(SELECT DISTINCT scheduled_at FROM river_job WHERE state = 'scheduled') AS times`); got != want {
				t.Fatalf("got %d later jobs, want %d", got, want)
			}
		}
		pace(1, 0, 5, 0) // the burst
		pace(1, 5, 8, 3)
		pace(1, 5, 9, 4) // three of these wait already
		pace(2, 0, 5, 4) // another installation has its own limit
	})
}

func TestSurveysDoNotWaitForPacedPullRequests(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q, repo := newRig(t, location), gate.Repo{ID: 1, Installation: 1}
		check(t, q.Pace(t.Context(), 1, 10*burstCalls, []Job{{Repo: repo, Subject: "pull/1"}}))
		check(t, q.Pace(t.Context(), 1, 1, []Job{{Repo: repo, Task: "survey"}}))
		if got := q.count(`river_job WHERE state = 'scheduled'`); got != 1 {
			t.Errorf("got %d later jobs, want the pull request's alone", got)
		}
	})
}
