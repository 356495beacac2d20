package reconcile

import (
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestAMergeThatChangesNothingHeldCanStillMoveAMergeBase(t *testing.T) {
	w := newHealingWorld(t, "")
	adds := w.open("adds", heldChange)
	w.settle(w.repo.Push(w.author, "removes", w.repo.Commit(adds.Head(), githubtest.Removed(".envrc"))))
	removes, opened := w.repo.Open(w.author, "removes", "main")
	w.settle(opened, w.repo.Push(w.author, "main", w.repo.Commit(w.repo.Tip("main"), heldChange)))
	w.shows(removes.Head(), "holdgate", success)

	w.settle(adds.Merge(w.author, githubtest.Merge))
	w.shows(removes.Head(), "holdgate", held)
}
