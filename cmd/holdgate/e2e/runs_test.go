package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

var (
	running      = githubtest.RunState{Status: "in_progress", Attempt: 1}
	runAgain     = githubtest.RunState{Status: "in_progress", Attempt: 2}
	cancelled    = ended("cancelled", 1)
	heldByGitHub = ended("action_required", 1)
)

func ended(conclusion string, attempt int) githubtest.RunState {
	return githubtest.RunState{Status: "completed", Conclusion: conclusion, Attempt: attempt}
}

func (w *world) wantRuns(want githubtest.RunState, runs ...*githubtest.Run) {
	w.t.Helper()
	for i, run := range runs {
		if got := run.State(); got != want {
			w.t.Fatalf("run %d of %d is %+v, want %+v", i+1, len(runs), got, want)
		}
	}
}

func TestRunsOfAHeldCommitAreCancelledAndRunAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p, opened := w.propose("topic", mainBranch, held)
	unheardOf, _ := p.StartRun(w.author)
	failed, _ := p.StartRun(w.author)
	failed.Finish("failure")
	stopped, _ := p.StartRun(w.author)
	stopped.Finish("cancelled")
	w.play(opened)
	w.wantRuns(cancelled, unheardOf)
	late := w.run("push", "topic", p.Head())
	w.wantRuns(cancelled, late)
	wantText(t, strings.ToLower(page(w.wantHeld(p))), "cancelled")

	pressed := w.press(p, w.maintainer)
	w.play(pressed)
	w.wantRuns(runAgain, unheardOf, late)

	// Once is all, even if someone cancels the second attempt.
	w.play(late.Finish("cancelled"), unheardOf.Finish("success"), replay(pressed), w.review(p, w.colleague), w.repo.Rerequest(w.author, w.wantSuccess(p)))
	w.wantRuns(ended("cancelled", 2), late)
	w.wantRuns(ended("success", 2), unheardOf)
	w.wantRuns(ended("failure", 1), failed)
	w.wantRuns(cancelled, stopped)
	w.wantRuns(running, w.run("pull_request", "topic", p.Head()))
}

func TestRunEventOvertakesThePush(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.branch("docs", mainBranch, clean)
	w.wantRuns(running, w.run("push", "docs", w.repo.Tip("docs")))

	pushed := w.branch("topic", mainBranch, held)
	commit := w.repo.Tip("topic")
	run := w.run("push", "topic", commit)
	w.wantRuns(cancelled, run)
	w.play(pushed)
	wantText(t, strings.ToLower(page(w.wantButton(commit, pushCheck))), "cancelled")
	w.release(commit, pushCheck)
	w.wantRuns(runAgain, run)
}

func TestRerunByHandIsCancelledToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	run := w.run("pull_request", "topic", p.Head())
	w.play(run.Rerun(w.author))
	w.wantRuns(ended("cancelled", 2), run)
	w.release(p.Head(), checkName)
	w.wantRuns(githubtest.RunState{Status: "in_progress", Attempt: 3}, run)
}

func TestRunThatIgnoresACancelIsForced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	obedient := w.run("push", "topic", p.Head())
	stubborn, started := p.StartRun(w.author)
	stubborn.IgnoreCancel()
	w.play(started)
	w.wantRuns(cancelled, obedient, stubborn)
	if w.calls("actions/force-cancel-workflow-run", fmt.Sprint(obedient.ID)) > 0 {
		t.Error("a run that had stopped was force-cancelled")
	}
	w.release(p.Head(), checkName)
	w.wantRuns(runAgain, obedient, stubborn)
}

func TestRunIsRunAgainOnlyForItsOwnCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	old := w.run("pull_request", "topic", p.Head())
	w.play(p.Push(w.author, githubtest.Removed(tasksPath)))
	w.wantSuccess(p)
	w.wantRuns(running, w.run("pull_request", "topic", p.Head()))

	w.play(p.Push(w.author, envrc))
	latest := w.run("pull_request", "topic", p.Head())
	w.release(p.Head(), checkName)
	w.wantRuns(runAgain, latest)
	w.wantRuns(cancelled, old)
}

func TestRunsThatAreNeverCancelled(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy(`branches: ["release/*"]`))
	p := w.open(held)
	w.play(w.repo.Tag(w.author, "v1", p.Head()))
	tagged := w.run("push", "v1", p.Head())

	w.push("release/1", mainBranch, news)
	listed := w.run("push", "release/1", w.push("release/1", "release/1", envrc))

	released := w.approved("other", envrc)
	deploying := w.run("pull_request", "other", released.Head())
	w.wantDeploys(githubtest.Admitted, w.enter(deploying, production))
	ordinary := w.run("pull_request", "other", released.Head())
	w.play(comment(released, w.maintainer, "/holdgate revoke"))
	w.wantRuns(cancelled, ordinary)

	onMain := w.run("push", mainBranch, w.advanceMain(task("./other.sh")))
	w.play(w.repo.Rerequest(w.author, w.wantHeld(p)))
	w.wantRuns(running, tagged, listed, deploying, onMain)
}

func TestForksBranchNamedLikeAProtectedOneIsCancelled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fork := w.repo.Fork(w.reader)
	fork.Push(w.reader, mainBranch, fork.Commit(fork.Tip(mainBranch), held))
	p, opened := fork.Open(w.reader, mainBranch, mainBranch)
	run, started := p.StartRun(w.reader)
	w.play(opened, started)
	w.wantRuns(cancelled, run)
}

func TestCancellingCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(keepRuns))
	p := w.open(held)
	run := w.run("pull_request", "topic", p.Head())
	w.release(p.Head(), checkName)
	w.wantRuns(running, run)
}

func TestRunsThatGitHubHolds(t *testing.T) {
	t.Parallel()
	type setting struct {
		policy string
		forks  githubtest.RunState // once their commit passes or is released
	}
	forEach(t, map[string]setting{
		"by default":       {"mode: enforce\n", heldByGitHub},
		"ci.approve_forks": {"ci: {approve_forks: true}\n", running},
	}, func(t *testing.T, s setting) {
		w := newWorld(t, policy(s.policy))
		hold := func(p *pull) *githubtest.Run {
			run, sent := p.HoldRun(w.author)
			w.play(sent)
			return run
		}
		agents := w.open(envrc)
		agentsRun := hold(agents)
		w.release(agents.Head(), checkName)

		p := w.openFromFork(w.reader, w.repo.Commit(w.repo.Tip(mainBranch), clean))
		w.wantRuns(s.forks, hold(p))
		w.play(p.Push(w.reader, task("./other.sh")))
		superseded := hold(p)
		w.play(p.Push(w.reader, held))
		latest := hold(p)
		w.wantRuns(heldByGitHub, latest)
		w.release(p.Head(), checkName)
		w.wantRuns(s.forks, latest)
		w.wantRuns(heldByGitHub, superseded, agentsRun)
	})
}

func TestWithoutTheActionsWritePermission(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{"read": "read", "none": ""}, func(t *testing.T, level string) {
		w := newStoppedWorld(t, defaultEngine())
		w.github.SetPermission("actions", level)
		w.launch()
		p, opened := w.propose("topic", mainBranch, held)
		run, started := p.StartRun(w.author)
		w.play(append(opened, started...))
		w.wantRuns(running, run)
		wantText(t, strings.ToLower(page(w.wantAlwaysHeld(p))), "actions", "write", "permission")
		if level == "" { // GitHub lets no such App be a protection rule
			w.release(p.Head(), checkName)
			return
		}
		d := w.enter(run, production)
		w.wantWaiting(d)
		w.release(p.Head(), checkName)
		w.wantDeploys(githubtest.Admitted, d)
		w.wantRuns(running, run)
	})
}

func TestRunIsCancelledAfterItsBranchHasLeft(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(*world) deliveries{
		"cleaned": func(w *world) deliveries { return w.branch("topic", mainBranch, clean) },
		"deleted": func(w *world) deliveries { return w.repo.DeleteBranch(w.author, "topic") },
	}, func(t *testing.T, leave func(*world) deliveries) {
		w := newWorld(t)
		pushed := w.branch("topic", mainBranch, held)
		run, started := w.repo.StartRun(w.author, "push", "topic", w.repo.Tip("topic"))
		w.play(pushed, leave(w), started)
		w.wantRuns(cancelled, run)
	})
}

// A cancel takes a while, and GitHub runs nothing again that is still going.
func TestReleaseOvertakesACancel(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	run, started := p.StartRun(w.author)
	run.IgnoreCancel()
	w.send(started)
	eventually(t, "a cancel", func() bool { return w.calls("actions/cancel-workflow-run", fmt.Sprint(run.ID)) > 0 })
	w.play(w.press(p, w.maintainer))
	w.wantRuns(runAgain, run)
}
