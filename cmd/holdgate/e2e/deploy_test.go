package e2e_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestDeployWaitsForItsPullRequest(t *testing.T) {
	t.Parallel()
	forEach(t, methods, func(t *testing.T, release method) {
		w := newWorld(t, policy(keepRuns))
		p := w.open(clean)
		w.wantDeploys(githubtest.Admitted, w.deploy("pull_request", "topic", p.Head()))

		w.play(p.Push(w.author, held))
		run := w.run("pull_request", "topic", p.Head())
		preview, requested := run.Deploy("preview")
		w.play(requested)
		all := []*githubtest.Deployment{preview, w.enter(run, production), w.deploy("push", "topic", p.Head())}
		w.wantWaiting(all...)
		w.wantNoCheck(p.Head(), deployCheck)

		w.play(replay(requested), w.repo.Rerequest(w.author, w.wantHeld(p)), release(w, p, w.reader))
		w.wantWaiting(all...)
		if notes := preview.Notes(); len(notes) != 1 {
			t.Errorf("notes = %q, want one", notes)
		}

		w.play(release(w, p, w.maintainer), replay(requested))
		w.wantDeploys(githubtest.Admitted, all...)
		w.wantDeploys(githubtest.Admitted, w.deploy("push", "topic", p.Head()))

		w.play(comment(p, w.maintainer, "/holdgate revoke"))
		w.wantWaiting(w.deploy("push", "topic", p.Head()))
	})
}

// The deploy is held already, and a cancel would lose it its place.
func TestWaitingDeployOutlastsTheDefaultPolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	run, started := p.StartRun(w.author)
	d := w.enter(run, production)
	w.play(started)
	w.wantWaiting(d)
	w.release(p.Head(), checkName)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestDeployOfAnOlderHeldCommitStaysHeld(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(*world, *pull) deliveries{
		"reverted":  func(w *world, p *pull) deliveries { return p.Push(w.author, githubtest.Removed(tasksPath)) },
		"rewritten": func(w *world, p *pull) deliveries { return p.ForcePush(w.author, w.repo.Tip(mainBranch), clean) },
	}, func(t *testing.T, cleanUp func(*world, *pull) deliveries) {
		w := newWorld(t, policy(keepRuns))
		p := w.open(held)
		old := p.Head()
		before := w.deploy("pull_request", "topic", old)
		w.play(cleanUp(w, p))
		w.wantSuccess(p)
		w.wantDeploys(githubtest.Admitted, w.deploy("pull_request", "topic", p.Head()))
		after := w.deploy("push", "topic", old)
		w.wantWaiting(before, after)

		// The release of other content says nothing of it.
		w.play(p.Push(w.author, envrc))
		w.release(p.Head(), checkName)
		w.wantWaiting(before, after)

		w.releaseAnyhow(old)
		w.wantDeploys(githubtest.Admitted, before, after)
	})
}

func TestDeployIsRejectedWhenItsPullRequestClosesUnmerged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(keepRuns))
	p := w.open(held)
	older := w.deploy("pull_request", "topic", p.Head())
	w.play(p.Push(w.author, clean))
	latest := w.deploy("pull_request", "topic", p.Head())
	unrelated := w.deploy("push", "other", w.push("other", mainBranch, envrc))
	w.play(p.Close(w.author))
	w.wantDeploys(githubtest.Rejected, latest, older)
	w.wantWaiting(unrelated)
}

func TestDeployEventBeforeThePullRequests(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(*world) *githubtest.Repo{
		"branch": func(w *world) *githubtest.Repo { return w.repo },
		"fork":   func(w *world) *githubtest.Repo { return w.repo.Fork(w.author) },
	}, func(t *testing.T, sourceOf func(*world) *githubtest.Repo) {
		w := newWorld(t, policy(keepRuns))
		source := sourceOf(w)
		early := func(branch string, edit githubtest.Edit) (*pull, *githubtest.Deployment) {
			pushed := source.Push(w.author, branch, source.Commit(source.Tip(mainBranch), edit))
			p, opened := source.Open(w.author, branch, mainBranch)
			run, started := p.StartRun(w.author)
			d := w.enter(run, production)
			w.play(started, append(opened, pushed...))
			return p, d
		}
		_, passing := early("docs", clean)
		w.wantDeploys(githubtest.Admitted, passing)
		p, d := early("topic", held)
		w.wantWaiting(d)
		w.release(p.Head(), checkName)
		w.wantDeploys(githubtest.Admitted, d)
	})
}

func TestDeployEventIsOnlyAHint(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the server followed the event's address: %s %s", r.Method, r.URL)
	}))
	t.Cleanup(elsewhere.Close)
	w := newClearedWorld(t, policy(keepRuns))
	p := w.open(held)
	d, requested := w.run("pull_request", "topic", p.Head()).Deploy(production)
	event := &requested[0]
	event.Body = bytes.ReplaceAll(event.Body, []byte(w.github.URL), []byte(elsewhere.URL+"/"))
	event.Body = bytes.ReplaceAll(event.Body, []byte(p.Head()), []byte(w.repo.Tip(mainBranch)))
	event.Signature = githubtest.Sign(w.secret, event.Body)
	w.play(requested)
	w.wantWaiting(d)
	w.release(p.Head(), checkName)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestNameOfTheRefClearsNothing(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(w *world, commit string) *githubtest.Run{
		"tag": func(w *world, commit string) *githubtest.Run {
			w.play(w.repo.Tag(w.author, mainBranch, commit))
			return w.run("push", mainBranch, commit)
		},
		"branch of a fork": func(w *world, commit string) *githubtest.Run {
			fork := w.repo.Fork(w.reader)
			fork.Push(w.reader, mainBranch, commit)
			p, opened := fork.Open(w.reader, mainBranch, mainBranch)
			run, started := p.StartRun(w.reader)
			w.play(opened, started)
			return run
		},
	}, func(t *testing.T, runAsMain func(*world, string) *githubtest.Run) {
		w := newClearedWorld(t, policy(keepRuns))
		commit := w.repo.Commit(w.repo.Tip(mainBranch), held)
		d := w.enter(runAsMain(w, commit), production)
		w.wantWaiting(d)
		w.releaseAnyhow(commit)
		w.wantDeploys(githubtest.Admitted, d)
	})
}

func TestCommitThatHasBeenAClearedTipDeploys(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	former := w.advanceMain(held)
	w.release(former, pushCheck)
	cleared := w.advanceMain(task("./other.sh"))
	w.release(cleared, pushCheck)
	w.wantButton(w.advanceMain(envrc), pushCheck)
	w.play(w.repo.Tag(w.author, "v1", former), w.repo.Push(w.author, "rollback", former))

	for _, event := range []string{"push", "schedule", "workflow_dispatch"} {
		w.wantDeploys(githubtest.Admitted, w.deploy(event, mainBranch, cleared), w.deploy(event, mainBranch, former))
	}
	w.wantDeploys(githubtest.Admitted, w.deploy("push", "v1", former), w.deploy("release", "v1", former), w.deploy("workflow_dispatch", "rollback", former))
}

// Such a commit is its own merge base with the tip, so only a direct comparison shows what it has.
func TestOtherCommitInTheHistoryIsComparedWithTheClearedTip(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	harmless := w.repo.Commit(w.repo.Tip(mainBranch), clean)
	hidden := w.repo.Commit(harmless, held)
	tip := w.repo.Commit(hidden, githubtest.Removed(tasksPath), news)
	w.play(w.repo.Push(w.author, mainBranch, tip), w.repo.Tag(w.author, "v1", harmless), w.repo.Tag(w.author, "v2", hidden))
	w.wantCheck(tip, pushCheck, "success")
	w.wantDeploys(githubtest.Admitted, w.deploy("push", "v1", harmless))

	d := w.deploy("push", "v2", hidden)
	w.wantWaiting(d)
	w.releaseAnyhow(hidden)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestDeploysThatAlwaysWait(t *testing.T) {
	t.Parallel()
	type deploy struct{ policy, event string }
	forEach(t, map[string]deploy{
		"unknown trigger": {"mode: enforce\n", "workflow_run"},
		"deploy.always":   {"deploy: {always: [production]}\n", "push"},
	}, func(t *testing.T, c deploy) {
		w := newClearedWorld(t, policy(c.policy))
		tip := w.repo.Tip(mainBranch)
		w.wantDeploys(githubtest.Admitted, w.enter(w.run("push", mainBranch, tip), "staging"))

		first := w.deploy(c.event, mainBranch, tip)
		w.play(w.repo.Press(w.reader, w.wantButton(tip, deployCheck), "approve"))
		w.wantWaiting(first)
		pressed := w.repo.Press(w.maintainer, w.wantButton(tip, deployCheck), "approve")
		w.play(pressed)
		w.wantDeploys(githubtest.Admitted, first)
		w.wantCheck(tip, deployCheck, "success")

		// A press releases the deploy that was shown, and no later one.
		second := w.deploy(c.event, mainBranch, tip)
		w.play(replay(pressed))
		w.wantWaiting(second)
		w.play(w.repo.Press(w.maintainer, w.wantCheck(tip, deployCheck, "action_required"), "approve"))
		w.wantDeploys(githubtest.Admitted, second)
	})
}

func TestPullRequestIntoAScratchBranchReleasesNothing(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	w.push("scratch", mainBranch, held)
	p, sent := w.propose("topic", "scratch", clean)
	ci, started := p.StartRun(w.author)
	deploying, _ := p.StartRun(w.author)
	d, requested := deploying.Deploy(production)
	w.play(sent, started, requested)
	w.wantCheck(p.Head(), "holdgate (scratch)", "success")
	w.play(w.review(p, w.maintainer))
	w.wantWaiting(d)
	w.wantRuns(cancelled, ci)

	w.release(p.Head(), pushCheck)
	w.wantDeploys(githubtest.Admitted, d)
	w.wantRuns(runAgain, ci)
}

func TestBranchOfAnUnclearedDefaultBranchReleasesNothing(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy(keepRuns+`branches: ["release/*"]`))
	tip := w.advanceMain(held)
	w.play(w.repo.Push(w.author, "copy", tip))
	p := w.open(clean)
	cut := w.push("cut", mainBranch, news)
	waiting := []*githubtest.Deployment{
		w.deploy("push", "copy", tip),
		w.deploy("push", "cut", cut),
		w.deploy("push", "release/1", w.push("release/1", mainBranch, news)),
		w.deploy("pull_request", "topic", p.Head()),
	}
	w.wantWaiting(waiting...)

	// What held them all is released where it came in.
	w.release(tip, pushCheck)
	w.wantDeploys(githubtest.Admitted, waiting...)
}

func TestObserveModeHoldsNoRunOrDeploy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("mode: observe\n"))
	run := w.run("pull_request", "topic", w.open(held).Head())
	w.wantRuns(running, run)
	w.wantDeploys(githubtest.Admitted, w.enter(run, production))
}

func TestDeployOfAMergeIntoAHeldBranchOutlivesThatBranch(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy(keepRuns))
	w.push("topic", mainBranch, clean)
	w.push("scratch", mainBranch, held)
	p, opened := w.repo.Open(w.author, "topic", "scratch")
	run, _ := p.StartRun(w.author)
	d, requested := run.Deploy(production)
	w.play(opened, requested)
	w.wantWaiting(d)

	w.play(p.Retarget(w.author, mainBranch), w.repo.DeleteBranch(w.author, "scratch"))
	w.wantWaiting(d)
	w.release(p.Head(), deployCheck)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestDeployOfAnEarlierCommitNeedsItsApprovalToStand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(keepRuns))
	p := w.approved("topic", held)
	earlier := p.Head()
	w.play(p.Push(w.author, envrc))
	w.wantDeploys(githubtest.Admitted, w.deploy("push", "topic", earlier))
	w.play(comment(p, w.maintainer, "/holdgate revoke"))
	w.wantWaiting(w.deploy("push", "topic", earlier))
}

func TestRunThatMayDeployMoreNeedsAnApprovalForEachAttempt(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	tip := w.repo.Tip(mainBranch)
	run := w.run("issue_comment", mainBranch, tip)
	first := w.enter(run, production)
	w.wantWaiting(first)
	w.release(tip, deployCheck)
	w.wantDeploys(githubtest.Admitted, first)
	w.play(run.Finish("success"), run.Rerun(w.author))
	w.wantWaiting(w.enter(run, production), w.deploy("pull_request_target", mainBranch, tip), w.deploy("check_suite", mainBranch, tip))

	w.wantDeploys(githubtest.Admitted, w.deploy("pull_request_target", "topic", w.open(clean).Head()))
	risky, sent := w.propose("risky", mainBranch, held)
	w.play(sent)
	w.wantWaiting(w.deploy("pull_request_target", "risky", risky.Head()))
}

// GitHub lists no fork's pull request among a commit's, and this one's event never comes.
func TestDeployLooksForTheBaseOfItsRun(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	w.push("scratch", mainBranch, held)
	fork := w.repo.Fork(w.reader)
	unheard := func(branch, base string) (*pull, *githubtest.Run) {
		fork.Push(w.reader, branch, fork.Commit(fork.Tip(mainBranch), files{branch + ".md": "Notes.\n"}))
		p, _ := fork.Open(w.reader, branch, base)
		run, _ := p.StartRun(w.reader)
		return p, run
	}
	_, run := unheard("sound", mainBranch)
	w.wantDeploys(githubtest.Admitted, w.enter(run, production))
	_, run = unheard("unsound", "scratch")
	w.wantWaiting(w.enter(run, production))
	p, run := unheard("closed", "scratch")
	p.Close(w.reader)
	w.wantWaiting(w.enter(run, production))
}
