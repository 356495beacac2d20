package judge_test

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestAMergeThatChangesNothingHeldCanStillMoveAMergeBase(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	adds := w.Open("adds", reconciletest.HeldChange)
	w.Settle(w.Repo.Push(w.Author, "removes", w.Repo.Commit(adds.Head(), githubtest.Removed(".envrc"))))
	removes, opened := w.Repo.Open(w.Author, "removes", "main")
	w.Settle(opened, w.Repo.Push(w.Author, "main", w.Repo.Commit(w.Repo.Tip("main"), reconciletest.HeldChange)))
	w.Shows(removes.Head(), "holdgate", reconciletest.Success)

	w.Settle(adds.Merge(w.Author, githubtest.Merge))
	w.Shows(removes.Head(), "holdgate", reconciletest.Held)
}
