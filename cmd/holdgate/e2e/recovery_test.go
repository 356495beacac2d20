package e2e_test

import (
	"net/http"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestRestartLosesNoDeployOrRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	ci := w.run("pull_request", "topic", p.Head())
	deploying, _ := p.StartRun(w.author)
	d := w.enter(deploying, production)
	w.restart()
	w.wantRuns(cancelled, ci)
	w.wantWaiting(d)

	w.release(p.Head(), checkName)
	w.restart()
	w.wantRuns(runAgain, ci)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestLostDeployEventIsRecovered(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy(keepRuns))
	p := w.open(held)
	lost := func(ref, commit string) *githubtest.Deployment {
		run, _ := w.repo.StartRun(w.author, "push", ref, commit)
		d, _ := run.Deploy(production)
		return d
	}
	passing, waiting := lost(mainBranch, w.repo.Tip(mainBranch)), lost("topic", p.Head())
	w.restart()
	eventually(t, "the server to find both deploys", func() bool { return passing.State() != githubtest.Waiting && len(waiting.Notes()) > 0 })
	w.wantDeploys(githubtest.Admitted, passing)
	w.wantWaiting(waiting)

	unheardOf := lost("topic", p.Head())
	w.release(p.Head(), checkName)
	w.wantDeploys(githubtest.Admitted, waiting, unheardOf)
}

func TestDeployWaitsOutAnOutage(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{
		"run":    "actions/get-workflow-run",
		"answer": "actions/review-custom-gates-for-run",
	}, func(t *testing.T, operation string) {
		w := newClearedWorld(t)
		run, _ := w.repo.StartRun(w.author, "push", mainBranch, w.repo.Tip(mainBranch))
		d, requested := run.Deploy(production)
		lift := w.failDuring(githubtest.Fault{Operation: operation, Status: http.StatusBadGateway}, requested)
		w.wantDeploys(githubtest.Waiting, d)
		lift()
		w.drain()
		w.wantDeploys(githubtest.Admitted, d)
	})
}

func TestCancelAndRerunOutlastAnOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	run, started := p.StartRun(w.author)
	w.failDuring(githubtest.Fault{Operation: "actions/cancel-workflow-run", Status: http.StatusBadGateway}, started)()
	w.drain()
	w.wantRuns(cancelled, run)
	w.failDuring(githubtest.Fault{Operation: "actions/re-run-workflow", Status: http.StatusBadGateway}, w.press(p, w.maintainer))()
	w.drain()
	w.wantRuns(runAgain, run)
}

// Only its event tells of a button press, so nothing but a redelivery can release these pull requests.
func TestFailedDeliveriesAreRedeliveredAtStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	other, opened := w.propose("other", mainBranch, envrc)
	w.deliver(opened)
	w.kill()
	w.github.LogFailure(githubtest.TimedOut, w.press(p, w.maintainer))
	w.github.LogFailure(http.StatusBadGateway, w.press(other, w.maintainer))
	w.start()
	w.awaitRound(2)
	w.wantAlwaysHeld(p)
	w.wantCallCount("apps/redeliver-webhook-delivery", 2)

	w.deliver(w.github.TakeEvents())
	w.wantSuccess(p)
	w.wantSuccess(other)
}

func TestFirstStartJudgesWhatIsOpen(t *testing.T) {
	t.Parallel()
	w := newStoppedWorld(t, defaultEngine())
	unheard := []event{w.opening("clean", clean, false), w.opening("held", held, true)}
	w.start()
	w.awaitRound(1)
	w.wantEffects(unheard)
}

func TestWithdrawalsThatAreLostForGoodAreFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	revoked, kept, dismissed := w.approved("revoked", held), w.approved("kept", envrc), w.open(task("./other.sh"))
	review, submitted := dismissed.Review(w.maintainer, githubtest.Approved, dismissed.Head())
	w.play(submitted)
	w.wantSuccess(dismissed)

	w.kill()
	review.Dismiss(w.colleague)
	late := comment(revoked, w.colleague, "/holdgate revoke")
	kept.Comment(w.reader, "/holdgate revoke")
	kept.Comment(w.colleague.Via("coding-agent"), "/holdgate revoke")
	w.start()
	w.awaitRound(2)
	w.wantHeld(dismissed)
	w.wantSuccess(kept)

	w.play(w.press(revoked, w.maintainer), late)
	w.wantSuccess(revoked)
}
