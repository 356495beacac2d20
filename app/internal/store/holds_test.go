package store

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestHoldsListEveryPullRequestThatACheckBlocks(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		for _, subject := range []gate.Subject{"pull/1", "pull/2", "push/topic"} {
			check(t, s.Accept(ctx, Delivery{Job: Job{Repo: repo, Subject: subject, Head: "head"}}))
		}
		r := openReader(t, location)
		shows := func(state gate.State, want ...Hold) {
			t.Helper()
			run := Run{Shown: gate.Shown{State: state, Target: "main"}, ExternalID: string(state), Head: "head", Name: "holdgate", Subject: "pull/1"}
			check(t, addRun(ctx, s, repo, run, ""))
			got, errList := r.holds(ctx, nil)
			count, errCount := s.CountHolds(ctx)
			check(t, errors.Join(errList, errCount))
			if diff := cmp.Diff(want, got); diff != "" || count != len(want) {
				t.Errorf("%s: counted %d (-want +got):\n%s", state, count, diff)
			}
		}
		shows(gate.Held,
			Hold{RepoID: repo.ID, RepoName: repo.Name, Subject: "pull/1", Head: "head", Target: "main", State: gate.Held, Since: noon},
			Hold{RepoID: repo.ID, RepoName: repo.Name, Subject: "pull/2", Head: "head", State: gate.Held, Since: noon})
		shows(gate.Released)
	})
}
