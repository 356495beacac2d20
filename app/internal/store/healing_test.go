package store

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

// The decisions are tested with the reconciler. This is for each statement to run on each database.
func TestWhatHealingKeeps(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, now := t.Context(), open(t, location), time.UnixMilli(time.Now().UnixMilli())
		want := func(want any) func(any, error) {
			return func(got any, err error) {
				t.Helper()
				check(t, err)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Error(diff)
				}
			}
		}

		here := gate.Repo{ID: 1 << 33, Installation: 1 << 34, Name: "acme/widgets"}
		moved := gate.Repo{ID: here.ID, Installation: 1 << 35, Name: "initech/widgets"}
		check(t, s.SaveRepo(ctx, here))
		check(t, s.Accept(ctx, Delivery{Job: Job{Repo: moved, Subject: "pull/1", Head: "a"}, Act: &gate.Act{Verb: gate.Revoke}}))
		claimed := KnownRepo{Repo: here, Doubted: true, Claimed: moved.Installation}
		want([]KnownRepo{claimed})(s.ReposOf(ctx, here.Installation))
		want([]gate.Subject{"pull/1"})(s.ActedOn(ctx, here.ID))
		want(map[string]bool{"a": true})(s.Underway(ctx, here.ID))

		check(t, s.SaveBasis(ctx, here.ID, Basis{"pull/1", "a", "main", "floor"}))
		want([]AppliedFloor{{here, "floor"}})(s.AppliedFloors(ctx))
		want(false)(s.LoseRepo(ctx, KnownRepo{Repo: here}))
		check(t, s.Enqueue(ctx, Job{Repo: here, Head: "a"}))
		want(false)(s.LoseIdleRepo(ctx, claimed))
		want(true)(s.LoseRepo(ctx, claimed))
		want([]int64(nil))(s.Installations(ctx))
		check(t, s.OutdateVerdicts(ctx, here.Installation))
		want(map[gate.Subject][]Basis{"pull/1": {{"pull/1", "a", "main", ""}}})(s.Bases(ctx, here.ID))

		check(t, addRun(ctx, s, here, Run{Shown: gate.Shown{State: gate.Held}, ExternalID: "run", Head: "a", Name: "holdgate", Subject: "pull/1"}, ""))
		reader := openReader(t, location)
		want([]Hold(nil))(reader.holds(ctx, nil))
		check(t, s.SaveRepo(ctx, here))
		holds, err := reader.holds(ctx, nil)
		want(1)(len(holds), err)

		check(t, s.ConfirmRun(ctx, here.ID, "run", 1<<33))
		for _, stray := range []struct{ id, left int64 }{{1<<33 - 1, 1 << 33}, {1<<33 + 1, 0}} {
			check(t, s.Unconfirm(ctx, here.ID, "a", "holdgate", stray.id))
			latest, err := s.LatestRuns(ctx, here.ID, "a")
			want(stray.left)(latest["holdgate"].GitHubID, err)
		}

		check(t, s.TieDeploys(ctx, here.ID, 7, "a", "", []string{"production"}))
		want([]string(nil))(s.AccountedFor(ctx, here.ID, 7))
		want([]string(nil))(s.ClearedBranches(ctx, here.ID))

		want(true)(s.ClaimRound(ctx, Job{Task: TaskHeal}, now, time.Hour))
		want(false)(s.ClaimRound(ctx, Job{Task: TaskHeal}, now, time.Hour))
		asked := Redelivery{Asks: 2, AskedAt: now, GivenUp: true}
		check(t, s.SaveRedelivery(ctx, "guid", asked))
		want(asked)(s.Redelivery(ctx, "guid"))
		check(t, s.SettleDeliveries(ctx, now, now.Add(time.Second)))
		want(now)(s.DeliveriesSettled(ctx))
		want(Redelivery{})(s.Redelivery(ctx, "guid"))
	})
}
