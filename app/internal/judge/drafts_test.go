package judge_test

import (
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestACommentDoesNotSayThatAClosedPullRequestIsHeld(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	says := func(text string, after githubtest.Deliveries) {
		t.Helper()
		w.Settle(after)
		if got := pull.AppComments(); len(got) != 1 || !strings.Contains(got[0], text) {
			t.Errorf("got comments %q, want one with %q", got, text)
		}
	}
	says("waits until", nil)
	says("**Closed.**", pull.Close(w.Author))
	says("waits until", pull.Reopen(w.Author))
	says("**Merged.**", pull.Merge(w.Maintainer, githubtest.Squash))
}
