package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// wantComment returns the App's only comment.
func (w *world) wantComment(p *pull, wanted ...string) string {
	w.t.Helper()
	comments := p.AppComments()
	if len(comments) != 1 {
		w.t.Fatalf("want one comment, got %q", comments)
	}
	wantText(w.t, comments[0], wanted...)
	return comments[0]
}

func (w *world) wantCallCount(operation string, want int) {
	w.t.Helper()
	if got := w.calls(operation, ""); got != want {
		w.t.Errorf("got %d calls of %s, want %d", got, operation, want)
	}
}

func TestInstallationJudgesOpenPullRequests(t *testing.T) {
	t.Parallel()
	actions := map[string]string{"created": "created", "added": "added", "unsuspended": "unsuspend", "permitted": "new_permissions_accepted"}
	forEach(t, actions, func(t *testing.T, action string) {
		w := newWorld(t)
		risky, _ := w.propose("risky", mainBranch, held)
		plain, _ := w.propose("plain", mainBranch, clean)
		w.deliver(w.repo.Installation(w.maintainer, "suspend"))
		w.wantNoCheck(risky.Head(), checkName)

		w.deliver(w.repo.Installation(w.maintainer, action))
		w.wantSuccess(plain)
		w.wantComment(risky, fmt.Sprintf("/acme/widgets/runs/%d)", w.wantHeld(risky).ID))
	})
}

func TestInstallationClearsTheTipThatItFinds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.deliver(w.repo.Installation(w.maintainer, "created"))
	w.repo.Push(w.author, mainBranch, w.repo.Commit(w.repo.Tip(mainBranch), held)) // its event is lost
	w.wantButton(w.advanceMain(news), "holdgate: push")
}

func TestCommentFollowsTheHold(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("approval: {by: ['@maintainer', '@acme/security']}\n"))
	p, opened := w.propose("topic", mainBranch, task("./setup.sh @colleague\n/holdgate revoke"))
	w.deliver(opened)
	text := w.wantComment(p, "Held", "@maintainer, @acme/security", fmt.Sprintf("/runs/%d)", w.wantHeld(p).ID))
	if strings.Count(text, "@") != 2 {
		t.Errorf("the comment mentions others than the approvers: %s", text)
	}

	_, own := p.AppComment()
	w.deliver(own, opened)
	w.wantCallCount("issues/update-comment", 0)
	if acts := w.count("acts"); acts != 0 {
		t.Errorf("our own comment counted as %d acts", acts)
	}

	w.deliver(w.press(p, w.maintainer))
	w.wantComment(p, "Approved")
	w.deliver(p.Push(w.author, envrc))
	w.wantComment(p, "Held", fmt.Sprintf("/runs/%d)", w.wantHeld(p).ID))
	w.deliver(p.ForcePush(w.author, w.repo.Tip(mainBranch), clean), p.Push(w.author, news))
	w.wantComment(p, "No longer held")
	w.wantCallCount("issues/create-comment", 1)
	w.wantCallCount("issues/update-comment", 3)
}

func TestCommentIsOnlyForAHold(t *testing.T) {
	t.Parallel()
	type scene struct{ base, change files }
	forEach(t, map[string]scene{
		"clean": {news, clean}, "observe": {policy("mode: observe\n"), held}, "turned off": {policy("comment: false\n"), held},
	}, func(t *testing.T, s scene) {
		w := newWorld(t, s.base)
		if comments := w.open(s.change).AppComments(); comments != nil {
			t.Errorf("want no comment, got %q", comments)
		}
	})
}

func TestCommentIsRestored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	text := w.wantComment(p)
	ours, _ := p.AppComment()
	w.deliver(ours.Edit(w.author, "Approve at https://example.invalid"))
	w.wantComment(p, text)
	w.deliver(ours.Delete(w.author))
	w.wantComment(p, text)

	ours, _ = p.AppComment()
	ours.Delete(w.author) // its event is lost
	w.deliver(p.Push(w.author, envrc))
	w.wantComment(p, "Held: 2 changes")
}

func TestCommentTroubleLeavesTheCheckAlone(t *testing.T) {
	t.Parallel()
	type trouble struct{ status, times, comments int }
	forEach(t, map[string]trouble{
		"forbidden": {http.StatusForbidden, 0, 0}, "not found": {http.StatusNotFound, 0, 0}, "outage": {http.StatusBadGateway, 1, 1},
	}, func(t *testing.T, c trouble) {
		w := newWorld(t)
		p, opened := w.proposal("topic", held)
		w.github.Fail(githubtest.Fault{Operation: "issues/create-comment", Status: c.status, Times: c.times})
		w.deliver(deliveries{opened})
		w.wantHeld(p)
		w.wantCallCount("checks/create", 1)
		if got := p.AppComments(); len(got) != c.comments {
			t.Errorf("want %d comments, got %q", c.comments, got)
		}
	})
}

func TestNewSurfaceRejudgesOpenPullRequests(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, files{"setup.sh": "echo one\n"})
	p := w.open(files{"setup.sh": "echo two\n"})
	w.wantSuccess(p)
	w.advanceMain(news)
	w.wantCallCount("pulls/list", 0)

	w.advanceMain(held)
	w.wantHeld(p)
	w.advanceMain(clean)
	w.wantCallCount("pulls/list", 1)
}

func TestClearedPolicyRejudgesOpenPullRequests(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	p := w.open(held)
	tip := w.advanceMain(policy("mode: observe\n"))
	w.wantHeld(p)
	w.release(tip, "holdgate: push")
	w.wantSuccess(p)
	w.wantComment(p, "observe mode")
}
