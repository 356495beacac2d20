package store

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/policy"
)

func TestAClearedTipMovesOnlyFromWhereItIs(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		for _, before := range []string{"a", "later"} {
			check(t, s.Accept(ctx, Delivery{Job: Job{Repo: repo}, Push: &Push{Branch: "main", Before: before}}))
		}
		check(t, s.Advance(ctx, repo, Advance{Branch: "main", To: "a"}))
		check(t, s.Watch(ctx, repo, "early", "main", "a"))
		check(t, s.Advance(ctx, repo, Advance{Branch: "main", From: "a", To: "b"}))
		check(t, s.Watch(ctx, repo, "late", "main", "a"))
		for _, from := range []string{"", "a"} {
			if err := s.Advance(ctx, repo, Advance{Branch: "main", From: from, To: "c"}); !errors.Is(err, ErrMoved) {
				t.Errorf("from %q: got %v", from, err)
			}
		}
		check(t, s.ForgetOrigin(ctx, repo.ID, "main"))

		branch, err := s.Branch(ctx, repo.ID, "main")
		check(t, err)
		if want := (Branch{Seen: true, Origin: "a", First: "a", Cleared: "b"}); branch != want {
			t.Errorf("got %+v, want %+v", branch, want)
		}
		for commit, want := range map[string]map[string]string{"a": {"main": ""}, "b": {"main": "a"}, "c": {}} {
			got, err := s.ClearedOn(ctx, repo.ID, commit)
			check(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s", commit, diff)
			}
		}
		woken, err := column[string](s.db.QueryContext(ctx, `SELECT COALESCE(args ->> 'head', args ->> 'task') FROM river_job ORDER BY id`))
		check(t, err)
		if diff := cmp.Diff([]string{"sweep", "early", "late"}, woken); diff != "" {
			t.Error(diff)
		}
	})
}

func TestEachWaitingJobIsStoredOnce(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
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

func TestAReplayedPressDoesNotReturnToTheBranch(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		const branch = gate.Subject("push/topic")
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		press := Delivery{
			Job: Job{Repo: repo, Subject: branch},
			Act: &gate.Act{Kind: gate.Approve, Method: policy.MethodButton, Ref: "1", Claim: "run", Actor: approver},
		}
		check(t, s.Accept(ctx, press))
		_, err := s.Adopt(ctx, repo.ID, branch, crossing.Subject, "main")
		check(t, err)
		check(t, s.Accept(ctx, press))
		for subject, want := range map[gate.Subject]int{branch: 0, crossing.Subject: 1} {
			history, err := s.History(ctx, repo.ID, subject)
			check(t, err)
			if len(history) != want {
				t.Errorf("%s: got %+v", subject, history)
			}
		}
	})
}

func TestHoldsListEveryPullRequestThatACheckBlocks(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		for _, subject := range []gate.Subject{"pull/1", "pull/2", "push/topic"} {
			check(t, s.Accept(ctx, Delivery{Job: Job{Repo: repo, Subject: subject, Head: "head"}}))
		}
		r, err := OpenReader(ctx, location)
		check(t, err)
		defer r.Close()
		shows := func(state gate.State, want ...Hold) {
			t.Helper()
			run := Run{Shown: gate.Shown{State: state, Target: "main"}, ExternalID: string(state), Head: "head", Name: "holdgate", Subject: "pull/1"}
			check(t, s.AddRun(ctx, repo, run, ""))
			got, errList := r.Holds(ctx, "acme")
			count, errCount := s.CountHolds(ctx)
			check(t, errors.Join(errList, errCount))
			if diff := cmp.Diff(want, got); diff != "" || count != len(want) {
				t.Errorf("%s: counted %d (-want +got):\n%s", state, count, diff)
			}
		}
		shows(gate.Held,
			Hold{RepoName: repo.Name, Subject: "pull/1", Head: "head", Target: "main", State: gate.Held, Since: noon},
			Hold{RepoName: repo.Name, Subject: "pull/2", Head: "head", State: gate.Held, Since: noon})
		shows(gate.Released)
	})
}
