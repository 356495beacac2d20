package judge_test

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// deploys reports whether a run of a commit is let into a gated environment, by its own job alone.
func deploys(w *reconciletest.World, commit string) bool {
	w.Helper()
	run, _ := w.Repo.StartRun(w.Author, "workflow_dispatch", "topic", commit)
	deployment, requested := run.Deploy("production")
	w.Deliver(requested)
	_, err := w.Store.Step(w.Context(), func(jobs int) int { return jobs - 1 }, w.Reconciler.Run)
	w.Must(err)
	return deployment.State() == githubtest.Admitted
}

func TestARevocationCountsThoughAMergeOvertakesIt(t *testing.T) {
	t.Parallel()
	for revoker, want := range map[string]string{"maintainer": reconciletest.Held, "reader": reconciletest.Success} {
		for _, first := range []string{"comment", "push"} {
			t.Run(revoker+", the "+first+" first", func(t *testing.T) {
				w := reconciletest.NewFullWorld(t, "")
				pull := w.Open("topic", reconciletest.HeldChange)
				w.Settle(w.Review(pull, w.Maintainer))
				_, revoked := pull.Comment(w.Hub.User(revoker), "/holdgate revoke")
				if merged := pull.Merge(w.Author, githubtest.Squash); first == "push" {
					w.Settle(merged, revoked)
				} else {
					w.Settle(revoked, merged)
				}
				w.Shows(w.Repo.Tip("main"), gate.PushCheck, want)
			})
		}
	}
}

func TestAClosingCountsThoughAMergeOvertakesTheReopening(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(w.Review(pull, w.Maintainer))
	closed := pull.Close(w.Author)
	pull.Reopen(w.Author)
	w.Settle(closed, pull.Merge(w.Author, githubtest.Squash))
	w.Shows(w.Repo.Tip("main"), gate.PushCheck, reconciletest.Held)
}

func TestAnEarlierCommitDeploysOnlyWhileItsApprovalStandsOrIsMerged(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name string
		then func(*reconciletest.World, *githubtest.Pull)
		want bool
	}{
		{"open", func(*reconciletest.World, *githubtest.Pull) {}, true},
		{"merged", func(w *reconciletest.World, pull *githubtest.Pull) {
			w.Deliver(pull.Merge(w.Author, githubtest.Squash))
		}, true},
		{"closed a moment ago", func(w *reconciletest.World, pull *githubtest.Pull) { w.Deliver(pull.Close(w.Author)) }, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := reconciletest.NewFullWorld(t, "")
			pull := w.Open("topic", reconciletest.HeldChange)
			approved := pull.Head()
			w.Settle(w.Review(pull, w.Maintainer))
			w.Settle(pull.Push(w.Author, reconciletest.CleanChange))
			test.then(w, pull)
			if got := deploys(w, approved); got != test.want {
				t.Errorf("deploys: got %t, want %t", got, test.want)
			}
		})
	}
}

func TestRevokingOnAPullRequestEndsTheReleaseOfItsBranch(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	approved := w.Repo.Commit(w.Repo.Tip("main"), reconciletest.HeldChange)
	w.Settle(w.Repo.Push(w.Author, "topic", approved))
	w.Settle(w.Repo.Press(w.Maintainer, w.Shows(approved, gate.PushCheck, reconciletest.Held), "approve"))
	pull, opened := w.Repo.Open(w.Author, "topic", "main")
	w.Settle(opened)
	w.Settle(w.Comment(pull, "/holdgate revoke"))
	w.Settle(pull.Push(w.Author, reconciletest.CleanChange))
	if deploys(w, approved) {
		t.Error("the commit deploys")
	}
}
