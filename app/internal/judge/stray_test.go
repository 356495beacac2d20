package judge_test

import (
	"slices"
	"testing"

	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
)

func TestAStrayCheckDoesNotStand(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(w.Review(pull, w.Maintainer))
	released := w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	w.Settle(w.Comment(pull, "/holdgate revoke"))
	latest := w.Shows(pull.Head(), "holdgate", reconciletest.Held)

	foreign := released
	foreign.ExternalID, foreign.Name = "another server's", "holdgate (other)"
	w.Deliver(slices.Concat(w.Repo.Echo(released), w.Repo.Echo(latest), w.Repo.LandLate(foreign)))
	if job, ran, _ := w.Step(); ran {
		t.Errorf("an ordinary echo queued %+v", job)
	}

	runs := len(w.Repo.CheckHistory(pull.Head()))
	stray := w.Repo.LandLate(released)
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	w.Settle(stray)
	w.Settle(stray, w.Repo.Echo(w.Shows(pull.Head(), "holdgate", reconciletest.Held)))
	if got := len(w.Repo.CheckHistory(pull.Head())) - runs; got != 2 {
		t.Errorf("got %d more runs, want the stray and one after it", got)
	}

	// With nobody at the commit there is nothing to publish, until the pull request comes back.
	w.Settle(pull.Close(w.Author), w.Repo.LandLate(released))
	w.Settle(pull.Reopen(w.Author))
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
}
