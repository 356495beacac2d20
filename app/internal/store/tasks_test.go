package store

import (
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
)

func TestPaceSpreadsEachInstallationsJobs(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		s, err := Open(t.Context(), location, slog.New(slog.DiscardHandler), time.Now)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		// pace queues jobs for a range of pull requests, and checks how many jobs of all are scheduled for later.
		pace := func(installation int64, from, to, want int) {
			t.Helper()
			var jobs []Job
			for n := from; n < to; n++ {
				jobs = append(jobs, Job{Repo: gate.Repo{ID: installation}, Subject: gate.NewSubject(gate.PullKind, strconv.Itoa(n))})
			}
			if err := s.Pace(t.Context(), installation, burstCalls/5, jobs); err != nil {
				t.Fatal(err)
			}
			later, err := column[int](s.db.QueryContext(t.Context(), "SELECT count(DISTINCT scheduled_at) FROM river_job WHERE state = 'scheduled'"))
			if err != nil || later[0] != want {
				t.Fatalf("got %v later jobs and error %v, want %d", later, err, want)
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
	eachDatabase(t, func(t *testing.T, location string) {
		s, err := Open(t.Context(), location, slog.New(slog.DiscardHandler), time.Now)
		check(t, err)
		defer s.Close()
		repo := gate.Repo{ID: 1, Installation: 1}
		check(t, s.Pace(t.Context(), 1, 10*burstCalls, []Job{{Repo: repo, Subject: "pull/1"}}))
		check(t, s.Pace(t.Context(), 1, 1, []Job{{Repo: repo, Task: TaskSurvey}}))
		later, err := column[int](s.db.QueryContext(t.Context(), "SELECT count(*) FROM river_job WHERE state = 'scheduled'"))
		if err != nil || later[0] != 1 {
			t.Errorf("got %v later jobs and error %v, want the pull request's alone", later, err)
		}
	})
}
