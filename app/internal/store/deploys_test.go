package store

import (
	"errors"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestEachWaitingJobIsStoredOnce(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		want := func(count int, after string, event string, pending ...string) {
			t.Helper()
			if event != "" {
				check(t, s.Accept(ctx, Delivery{Job: Job{Repo: repo, Run: 7}, Deploy: &DeployRequest{Environment: "live", Event: event}}))
			}
			check(t, s.TieDeploys(ctx, repo.ID, 7, "head", crossing.Source, pending))
			deploys, err := s.Deploys(ctx, repo.ID, "head")
			check(t, err)
			if len(deploys) != count {
				t.Fatalf("after %s: got %+v, want %d", after, deploys, count)
			}
		}
		want(1, "finding it", "", "live")
		want(1, "its late request", "first", "live")
		want(1, "a replay", "first")
		want(2, "a second job's request", "second", "live", "live")
		want(3, "finding a third", "", "live", "live", "live")
	})
}

func TestADeployIsNotedInsistedOnAndEnded(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		waiting := func() []Deploy { return dbtest.Must(s.Deploys(ctx, repo.ID, "head"))(t) }
		check(t, s.TieDeploys(ctx, repo.ID, 7, "head", crossing.Source, []string{"live"}))
		deploy := waiting()[0]
		deploy.Insistence = gate.Insistence{Cause: gate.BaseIsHeld, About: "topic"}
		check(t, errors.Join(s.NoteDeploy(ctx, deploy), s.SaveInsistence(ctx, deploy)))
		if got, want := waiting()[0], (Deploy{Seq: 1, Run: 7, Environment: "live", Noted: true, Insistence: deploy.Insistence, repo: repo.ID}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		check(t, s.EndDeploy(ctx, deploy, Entry{RepoID: repo.ID, Action: "deploy", Outcome: "approved"}))
		if left, log := waiting(), auditLog(t, s, repo.ID); len(left) != 0 || len(log) != 1 {
			t.Errorf("after its end, %+v wait and %+v is audited", left, log)
		}
	})
}
