package judge_test

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func enqueue(w *reconciletest.World, pull *githubtest.Pull) *githubtest.MergeGroup {
	w.Helper()
	group, queued := pull.Enqueue(w.Maintainer, githubtest.Squash)
	w.Settle(queued)
	return group
}

func TestAGroupPassesOnceItsPullRequestIsApproved(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Drain()
	group := enqueue(w, pull)
	w.Shows(group.Head, "holdgate", reconciletest.Held)
	w.Settle(w.Review(pull, w.Maintainer))
	w.Shows(group.Head, "holdgate", reconciletest.Success)
}

func TestARevocationReachesTheQueueThoughTheSharedCheckWasHeldAlready(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(w.Review(pull, w.Maintainer))
	group := enqueue(w, pull)
	pushed := w.Repo.Push(w.Author, "twin", pull.Head())
	_, opened := w.Repo.Open(w.Author, "twin", "main")
	w.Settle(pushed, opened)
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
	w.Shows(group.Head, "holdgate", reconciletest.Success)

	w.Settle(w.Comment(pull, "/holdgate revoke"))
	w.Shows(group.Head, "holdgate", reconciletest.Held)
}

func TestAStricterPolicyReachesTheQueue(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "allow: .envrc\n")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Drain()
	w.Settle(w.Repo.Push(w.Author, "main", w.Repo.Commit(w.Repo.Tip("main"), githubtest.Files{policy.Path: "comment: false\n"})))
	group := enqueue(w, pull)
	w.Shows(group.Head, "holdgate", reconciletest.Success)

	w.Settle(w.Repo.Press(w.Maintainer, w.Shows(w.Repo.Tip("main"), gate.PushCheck, reconciletest.Held), "approve"))
	w.Shows(group.Head, "holdgate", reconciletest.Held)
}

func TestAGroupIsHeldOnceItsPullRequestTurnsFromPassedToHeld(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "strict_for: [bots]\n")
	fork := w.Repo.Fork(w.Author)
	fork.Push(w.Author, "topic", fork.Commit(fork.Tip("main"), reconciletest.CleanChange))
	pull, opened := fork.Open(w.Author, "topic", "main")
	w.Settle(opened)
	late := pull.Push(w.Hub.Bot("agent[bot]"), githubtest.Files{"more.txt": "More\n"})
	w.Heal()
	group := enqueue(w, pull)
	w.Shows(group.Head, "holdgate", reconciletest.Success)
	w.Settle(late)
	w.Shows(group.Head, "holdgate", reconciletest.Held)
}
