package reconcile

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// deploys reports whether a run of a commit is let into a gated environment, by its own job alone.
func (w *world) deploys(commit string) bool {
	w.Helper()
	run, _ := w.repo.StartRun(w.author, "workflow_dispatch", "topic", commit)
	deployment, requested := run.Deploy("production")
	w.deliver(requested)
	_, err := w.reconciler.store.Step(w.Context(), func(jobs int) int { return jobs - 1 }, w.reconciler.Run)
	w.must(err)
	return deployment.State() == githubtest.Admitted
}

func TestARevocationCountsThoughAMergeOvertakesIt(t *testing.T) {
	t.Parallel()
	for revoker, want := range map[string]string{"maintainer": held, "reader": success} {
		for _, first := range []string{"comment", "push"} {
			t.Run(revoker+", the "+first+" first", func(t *testing.T) {
				w := newHealingWorld(t, "")
				pull := w.open("topic", heldChange)
				w.settle(w.review(pull, w.maintainer))
				_, revoked := pull.Comment(w.hub.User(revoker), "/holdgate revoke")
				if merged := pull.Merge(w.author, githubtest.Squash); first == "push" {
					w.settle(merged, revoked)
				} else {
					w.settle(revoked, merged)
				}
				w.shows(w.repo.Tip("main"), gate.PushCheck, want)
			})
		}
	}
}

func TestAnEarlierCommitDeploysOnlyWhileItsApprovalStandsOrIsMerged(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name string
		then func(*world, *githubtest.Pull)
		want bool
	}{
		{"open", func(*world, *githubtest.Pull) {}, true},
		{"merged", func(w *world, pull *githubtest.Pull) { w.deliver(pull.Merge(w.author, githubtest.Squash)) }, true},
		{"closed a moment ago", func(w *world, pull *githubtest.Pull) { w.deliver(pull.Close(w.author)) }, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := newHealingWorld(t, "")
			pull := w.open("topic", heldChange)
			approved := pull.Head()
			w.settle(w.review(pull, w.maintainer))
			w.settle(pull.Push(w.author, cleanChange))
			test.then(w, pull)
			if got := w.deploys(approved); got != test.want {
				t.Errorf("deploys: got %t, want %t", got, test.want)
			}
		})
	}
}

func TestRevokingOnAPullRequestEndsTheReleaseOfItsBranch(t *testing.T) {
	w := newHealingWorld(t, "")
	approved := w.repo.Commit(w.repo.Tip("main"), heldChange)
	w.settle(w.repo.Push(w.author, "topic", approved))
	w.settle(w.repo.Press(w.maintainer, w.shows(approved, gate.PushCheck, held), "approve"))
	pull, opened := w.repo.Open(w.author, "topic", "main")
	w.settle(opened)
	w.settle(w.comment(pull, "/holdgate revoke"))
	w.settle(pull.Push(w.author, cleanChange))
	if w.deploys(approved) {
		t.Error("the commit deploys")
	}
}
