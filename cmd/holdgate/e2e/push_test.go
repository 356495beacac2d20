package e2e_test

import (
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const bypasses = "audit WHERE action || outcome || reason LIKE '%bypass%'"

func TestBranchWithoutAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.wantCheck(w.push("topic", mainBranch, clean), pushCheck, "success")
	wantText(t, page(w.wantButton(w.push("topic", "topic", held), pushCheck)), tasksPath, "./setup.sh")

	later := w.push("topic", "topic", news)
	w.play(w.repo.Press(w.reader, w.wantButton(later, pushCheck), "approve"))
	w.release(later, pushCheck)
	w.wantNoCheck(later, checkName)

	w.wantCheck(w.push("topic", "topic", files{"NEWS.md": "More.\n"}), pushCheck, "success")
	w.wantButton(w.push("topic", "topic", task("./other.sh")), pushCheck)
	w.wantButton(w.push("other", mainBranch, held), pushCheck)
}

func TestBranchSharesItsApprovalWithItsPullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release(w.push("topic", mainBranch, held), pushCheck)
	p, opened := w.repo.Open(w.author, "topic", mainBranch)
	w.play(opened)
	w.wantSuccess(p)

	// It does not pass to a pull request with another target, or to one from another branch.
	w.release(w.push("other", mainBranch, envrc), pushCheck)
	w.repo.Push(w.author, "scratch", w.repo.Tip(mainBranch))
	w.repo.Push(w.author, "copy", w.repo.Tip("other"))
	elsewhere, first := w.repo.Open(w.author, "other", "scratch")
	copied, second := w.repo.Open(w.author, "copy", mainBranch)
	w.play(first, second)
	w.wantButton(elsewhere.Head(), "holdgate (scratch)")
	w.wantAlwaysHeld(copied)
}

func TestPushesThatNeedNoCheck(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(clean)
	w.play(p.Push(w.author, held))
	w.wantAlwaysHeld(p)
	w.wantNoCheck(p.Head(), pushCheck)

	group, enqueued := p.Enqueue(w.maintainer, githubtest.Merge)
	w.play(enqueued)
	w.wantNoCheck(group.Head, pushCheck)

	w.play(group.Dequeue(), w.repo.DeleteBranch(w.author, "topic"))
	w.wantNeverPassed(p)
	w.wantNoCheck(group.Head, pushCheck)
}

func TestClearedTipAdvancesOverApprovedMerges(t *testing.T) {
	t.Parallel()
	forEach(t, mergeMethods, func(t *testing.T, how githubtest.MergeMethod) {
		w := newClearedWorld(t, workflow("go vet", "go test"))
		wantCleared := func() {
			t.Helper()
			tip := w.repo.Tip(mainBranch)
			w.wantCheck(tip, pushCheck, "success")
			w.wantDeploys(githubtest.Admitted, w.deploy("push", mainBranch, tip))
		}
		lint, test := w.approved("lint", workflow("go fix", "go test")), w.approved("test", workflow("go vet", "go test -race"))
		w.play(lint.Push(w.author, clean))
		w.play(lint.Merge(w.author, how), w.repo.DeleteBranch(w.author, "lint"))
		wantCleared()

		// The merged workflow is one that nobody has seen whole, and "closed" overtakes the push.
		merged := test.Merge(w.author, how)
		w.play(merged[1:], merged[:1])
		wantCleared()

		first, second := w.approved("first", held), w.approved("second", envrc)
		first.Merge(w.author, how) // its events are lost
		w.play(second.Merge(w.author, how))
		wantCleared()

		if n := w.count(bypasses); n > 0 {
			t.Errorf("%d approved merges are audited as bypasses", n)
		}
	})
}

func TestClearedTipAdvancesOverAForksMerge(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	p := w.openFromFork(w.reader, w.repo.Commit(w.repo.Tip(mainBranch), held))
	w.play(w.review(p, w.maintainer))
	w.play(p.Merge(w.maintainer, githubtest.Squash))
	w.wantCheck(w.repo.Tip(mainBranch), pushCheck, "success")
}

func TestDirectPushWaits(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	p := w.approved("topic", envrc)
	direct := w.advanceMain(held)
	wantText(t, page(w.wantButton(direct, pushCheck)), tasksPath)
	first := w.deploy("push", mainBranch, direct)

	// Neither a clean commit nor an approved merge carries it through, nor does a restart.
	w.restart()
	wantText(t, page(w.wantButton(w.advanceMain(clean), pushCheck)), tasksPath)
	w.play(p.Merge(w.author, githubtest.Merge))
	tip := w.repo.Tip(mainBranch)
	second := w.deploy("push", mainBranch, tip)
	w.wantWaiting(first, second)

	w.release(tip, pushCheck)
	w.wantDeploys(githubtest.Admitted, second)
	w.wantCheck(w.advanceMain(news), pushCheck, "success")
}

func TestFirstPushEverSeenIsJudged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.wantButton(w.advanceMain(held), pushCheck)
}

func TestRevertOfADirectPush(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	direct := w.advanceMain(held)
	w.wantCheck(w.advanceMain(githubtest.Removed(tasksPath)), pushCheck, "success")
	w.wantWaiting(w.deploy("workflow_dispatch", mainBranch, direct))
}

// Against its merge base the new tip is clean. Against the cleared tip, it undoes a workflow.
func TestForcePushIsComparedWithTheClearedTip(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, workflow("go vet", "go test"))
	old := w.repo.Tip(mainBranch)
	w.release(w.advanceMain(workflow("go vet", "go test -race")), pushCheck)
	rewritten := w.repo.Commit(old, clean)
	w.play(w.repo.Push(w.author, mainBranch, rewritten))
	wantText(t, page(w.wantButton(rewritten, pushCheck)), ".github/workflows/ci.yml")
	w.release(rewritten, pushCheck)
}

// GitHub counts the pull request as merged by the commit that contains its head.
func TestHandMadeMergeCarriesOnlyWhatWasApproved(t *testing.T) {
	t.Parallel()
	forEach(t, map[string][]githubtest.Edit{
		"another file":  {held, envrc},
		"another value": {task("./other.sh")},
	}, func(t *testing.T, edits []githubtest.Edit) {
		w := newClearedWorld(t)
		p := w.approved("topic", held)
		merge := w.repo.MergeCommit(w.repo.Tip(mainBranch), p.Head(), edits...)
		w.play(w.repo.Push(w.author, mainBranch, merge))
		w.wantButton(merge, pushCheck)
	})
}

func TestPolicyPushedDirectlyCannotReleaseItself(t *testing.T) {
	t.Parallel()
	forEach(t, loosenings, func(t *testing.T, edit githubtest.Edit) {
		w := newClearedWorld(t, policy(`approval: {by: ["@maintainer"]}`))
		w.wantButton(w.advanceMain(edit), pushCheck)
		tip := w.advanceMain(envrc)
		w.play(w.repo.Press(w.colleague, w.wantButton(tip, pushCheck), "approve"))
		d := w.deploy("push", mainBranch, tip)
		w.wantWaiting(d)

		p := w.open(held)
		w.play(w.press(p, w.colleague))
		w.wantRefused(p, w.colleague)

		w.release(tip, pushCheck)
		w.wantDeploys(githubtest.Admitted, d)
	})
}

func TestReleasedPolicyApplies(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	w.release(w.advanceMain(policy(`allow: [".vscode/**"]`)), pushCheck)
	w.wantSuccess(w.open(held))
}

func TestBypassedMergeWaitsAndIsAudited(t *testing.T) {
	t.Parallel()
	forEach(t, mergeMethods, func(t *testing.T, how githubtest.MergeMethod) {
		w := newClearedWorld(t)
		// What was approved is not what is merged.
		p := w.approved("topic", held)
		w.play(p.Push(w.author, task("./other.sh")))
		admin := w.admin()
		merged := p.Merge(admin, how)
		w.play(merged, replay(merged))
		if n := w.count(bypasses+" AND actor_id = $1", admin.ID); n != 1 {
			t.Errorf("%d rows say who bypassed the check, want 1: %+v", n, w.auditLog())
		}
		tip := w.repo.Tip(mainBranch)
		d := w.deploy("push", mainBranch, tip)
		w.wantWaiting(d)
		w.release(tip, pushCheck)
		w.wantDeploys(githubtest.Admitted, d)
	})
}

func TestListedBranchKeepsItsOwnClearedTip(t *testing.T) {
	t.Parallel()
	const branch = "release/1"
	w := newClearedWorld(t, policy(`branches: ["release/*"]`))
	w.wantCheck(w.push(branch, mainBranch, news), pushCheck, "success")
	w.release(w.push(branch, branch, held), pushCheck)

	// Only what is new since its own cleared tip is in question.
	p, sent := w.propose("fix", branch, envrc)
	w.play(sent)
	w.release(p.Head(), "holdgate (release/*)")
	w.play(p.Merge(w.author, githubtest.Squash))
	w.wantDeploys(githubtest.Admitted, w.deploy("push", branch, w.repo.Tip(branch)))

	// Making a branch with a protected name, anew or again, clears nothing.
	w.play(w.repo.DeleteBranch(w.author, branch))
	for _, name := range []string{branch, "release/2"} {
		w.wantWaiting(w.deploy("push", name, w.push(name, mainBranch, task("./other.sh"))))
	}
}

func TestPushCheckFollowsThePullRequestThatCameAfterIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	commit := w.push("topic", mainBranch, held)
	p, opened := w.repo.Open(w.author, "topic", mainBranch)
	w.play(opened, w.review(p, w.author))
	w.wantButton(commit, pushCheck)
	w.play(w.review(p, w.maintainer))
	w.wantCheck(commit, pushCheck, "success")
	w.play(comment(p, w.maintainer, "/holdgate revoke"))
	w.wantCheck(commit, pushCheck, "action_required")
}
