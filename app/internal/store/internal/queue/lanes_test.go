package queue

import (
	"fmt"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestLanes(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		want := func(who string, job Job, want lane) {
			t.Helper()
			q.add(job)
			placed := ticket{job: job, lane: want}
			if q.count(fmt.Sprintf(`queued JOIN river_job ON id = job_id WHERE repo_id = %d AND head = '%s' AND lane = %d AND queue = '%s' AND priority = %d`,
				job.Repo.ID, job.Head, want, placed.queue(), placed.priority())) != 1 {
				t.Errorf("%s is not in lane %d", who, want)
			}
		}
		q.add(pullEvents(10, busyAt)...)
		want("the busy repository", pullEvent(10, 100, "late"), laneBusyRepo)
		want("its neighbour", pullEvent(11, 1, "a"), lanePrompt)
		check(t, q.db.Exec(t.Context(), `
			INSERT INTO acts (repo_id, subject, kind, method, ref, claim, base, actor_id, actor_login, actor_human, made_at)
			VALUES (10, 'pull/100', $1, '', '', '', '', 2, 'maintainer', TRUE, 0)`, gate.Approve))
		q.add(pullEvent(10, 100, ""))
		want("an approval in the busy repository", pullEvent(10, 100, "late"), lanePrompt)
		want("a neighbour beyond the installation's share", pullEvent(12, 1, "a"), laneBusyInstallation)
		q.add(pullEvents(20, promptPerRepo)...)
		want("another installation's burst", pullEvent(20, 100, "a"), laneQuiet)
		want("a paced job", Job{Repo: gate.Repo{ID: 30}, Head: "a", Paced: true}, laneBackground)
		q.add(pullEvents(30, promptPerRepo)...)
		want("a newcomer for whom no prompt worker is free", pullEvent(40, 1, "a"), laneQuiet)
	})
}

func TestSlowJobsLeaveRoomForANewcomer(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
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

func TestBackgroundWorkRunsWhileEveryOtherWorkerIsBusy(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		q := newRig(t, location)
		q.add(pullEvents(10, 2*sharedWorkers)...)
		next := q.work()
		for range sharedWorkers + promptPerRepo {
			next()
		}
		check(t, q.Pace(t.Context(), 1, 1, []Job{{Repo: gate.Repo{ID: 10, Installation: 1}, Task: "survey"}}))
		if got := next(); !got.Paced {
			t.Errorf("%+v started, want the paced job", got.Job)
		}
	})
}
