package e2e_test

import (
	"fmt"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func (w *world) enqueue(p *pull, how githubtest.MergeMethod) *githubtest.MergeGroup {
	w.t.Helper()
	group, sent := p.Enqueue(w.author, how)
	w.play(sent)
	return group
}

func TestQueuePassesWhatItsPullRequestsHadApproved(t *testing.T) {
	t.Parallel()
	forEach(t, mergeMethods, func(t *testing.T, how githubtest.MergeMethod) {
		w := newClearedWorld(t, workflow("go vet", "go test"))
		var last *githubtest.MergeGroup
		for _, p := range []*pull{
			w.approved("lint", workflow("go fix", "go test")),
			w.open(clean),
			w.approved("test", workflow("go vet", "go test -race")),
		} {
			last = w.enqueue(p, how)
			w.wantCheck(last.Head, checkName, "success")
			w.wantRuns(running, w.run("merge_group", last.Branch, last.Head))
		}
		w.play(last.Merge())
		w.wantCheck(last.Head, pushCheck, "success")
		w.wantDeploys(githubtest.Admitted, w.deploy("push", mainBranch, last.Head))
		if n := w.count(bypasses); n > 0 {
			t.Errorf("%d of the queue's merges are audited as bypasses", n)
		}
	})
}

func TestQueueHoldsWhatWasNotApproved(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(*world) *pull{
		"never approved": func(w *world) *pull { return w.open(held) },
		"changed since": func(w *world) *pull {
			p := w.approved("topic", task("./other.sh"))
			w.play(p.Push(w.author, held))
			return p
		},
		"revoked": func(w *world) *pull {
			p := w.approved("topic", held)
			w.play(comment(p, w.maintainer, "/holdgate revoke"))
			return p
		},
		"approved in another pull request": func(w *world) *pull {
			w.approved("twin", held)
			return w.open(held)
		},
	}, func(t *testing.T, open func(*world) *pull) {
		w := newClearedWorld(t)
		group := w.enqueue(open(w), githubtest.Squash)
		run := w.wantButton(group.Head, checkName)
		wantText(t, page(run), tasksPath)
		w.play(w.repo.Press(w.reader, run, "approve"))
		w.release(group.Head, checkName)
	})
}

// A queue may be set to ask only the last group for its checks, and then merges them all.
func TestGroupAnswersForThoseAhead(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	w.enqueue(w.open(held), githubtest.Merge)
	behind := w.enqueue(w.approved("other", envrc), githubtest.Merge)
	wantText(t, page(w.wantButton(behind.Head, checkName)), tasksPath)
}

// The edit of the script is clean until the task ahead of it runs that script.
func TestQueueHoldsWhatOnlyTheCombinationDoes(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, files{"setup.sh": "#!/bin/sh\necho ready\n"})
	script := w.open(files{"setup.sh": "#!/bin/sh\n./other.sh\n"})
	w.wantSuccess(script)
	w.wantCheck(w.enqueue(w.approved("task", held), githubtest.Merge).Head, checkName, "success")
	wantText(t, page(w.wantButton(w.enqueue(script, githubtest.Merge).Head, checkName)), "setup.sh")
}

func TestGroupsCheckIsNamedAfterItsBase(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy(`branches: ["release/*"]`))
	w.push("release/1", mainBranch, news)
	p, sent := w.propose("topic", "release/1", clean)
	w.play(sent)
	group := w.enqueue(p, githubtest.Merge)
	w.wantCheck(group.Head, "holdgate (release/*)", "success")
	w.wantNoCheck(group.Head, checkName)
}

func TestWithdrawalReachesTheQueue(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	p := w.approved("topic", held)
	groups := []*githubtest.MergeGroup{w.enqueue(p, githubtest.Merge), w.enqueue(w.approved("other", envrc), githubtest.Merge)}
	wantGroups := func(conclusion string) {
		t.Helper()
		for _, group := range groups {
			w.wantCheck(group.Head, checkName, conclusion)
		}
	}
	wantGroups("success")
	w.play(comment(p, w.maintainer, "/holdgate revoke"))
	wantGroups("action_required")

	// A group's own approval then covers the push that merges it.
	w.play(w.repo.Press(w.maintainer, w.wantCheck(groups[1].Head, checkName, "action_required"), "approve"))
	w.play(groups[1].Merge())
	w.wantCheck(groups[1].Head, pushCheck, "success")
}

func TestMergedApprovalCoversNoLaterArrival(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	p := w.approved("topic", held)
	w.play(p.Merge(w.author, githubtest.Squash))
	merge := w.repo.Tip(mainBranch)
	w.release(w.advanceMain(githubtest.Removed(tasksPath)), pushCheck)

	// A round of healing takes a branch with such a name for a merge group.
	name := fmt.Sprintf("gh-readonly-queue/main/pr-%d-%s", p.Number, merge)
	w.branch(name, mainBranch, held, news)
	w.kill()
	w.start()
	w.awaitRound(2)
	w.wantButton(w.repo.Tip(name), checkName)

	w.wantButton(w.advanceMain(held, clean), pushCheck)
}
