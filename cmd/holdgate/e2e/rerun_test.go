package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestRefusedRerunStaysOwedUntilTheApprovalEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	run := w.run("pull_request", "topic", p.Head())
	lift := w.github.Fail(githubtest.Fault{
		Operation: "actions/re-run-workflow", Status: http.StatusForbidden, Message: "Resource not accessible by integration",
	})
	w.release(p.Head(), checkName)
	wantText(t, strings.ToLower(page(w.wantSuccess(p))), "actions: write")
	lift()

	w.play(comment(p, w.maintainer, "/holdgate revoke"))
	w.play(w.press(p, w.reader), w.repo.Rerequest(w.author, w.wantHeld(p)))
	w.wantRuns(cancelled, run)
	w.play(w.press(p, w.maintainer))
	w.wantRuns(runAgain, run)
}

// A pull request's run checks out its commit merged into the base.
func TestNoRunIsStartedOverAHeldBase(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy("ci: {approve_forks: true}\n"))
	p := w.open(held)
	merged, own := w.run("pull_request", "topic", p.Head()), w.run("push", "topic", p.Head())
	cleared := w.repo.Tip(mainBranch)
	tip := w.advanceMain(envrc)
	forks, sent := w.openFromFork(w.reader, w.repo.Commit(cleared, clean)).HoldRun(w.reader)
	w.play(sent)
	w.release(p.Head(), checkName)
	w.wantRuns(runAgain, own)
	w.wantRuns(cancelled, merged)
	w.wantRuns(heldByGitHub, forks)

	w.play(w.repo.Press(w.maintainer, w.wantButton(tip, pushCheck), "approve"))
	w.wantRuns(runAgain, merged)
	w.wantRuns(running, forks)
}

func TestObserveModeStartsNoForksRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("mode: observe\nci: {approve_forks: true}\n"))
	p := w.openFromFork(w.reader, w.repo.Commit(w.repo.Tip(mainBranch), held))
	run, sent := p.HoldRun(w.reader)
	w.play(sent)
	w.wantSuccess(p)
	w.wantRuns(heldByGitHub, run)
}
