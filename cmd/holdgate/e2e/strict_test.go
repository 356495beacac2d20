package e2e_test

import (
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// The author opens every pull request here, and nothing in them holds but by the strict profile.
func TestStrictProfileFollowsWhoeverPushed(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy(keepRuns+"strict_for: [bots]\n"))
	bot := w.github.Bot("agent[bot]")

	w.repo.Push(bot, "unheard", w.repo.Commit(w.repo.Tip(mainBranch), files{"NOTES.md": "Soon.\n"}))
	unheard, opened := w.repo.Open(w.author, "unheard", mainBranch)
	w.play(opened)
	w.wantAlwaysHeld(unheard)

	p := w.open(clean)
	w.wantSuccess(p)
	w.play(p.Push(bot, news))
	w.wantAlwaysHeld(p)
	w.play(p.Push(w.author, files{"docs/more.md": "On top.\n"}))
	left := p.Head()
	run := w.run("push", "topic", left)
	w.play(p.Push(w.author, files{"docs/more.md": "Again.\n"}))
	w.wantAlwaysHeld(p)
	w.wantWaiting(w.enter(run, production))

	w.release(unheard.Head(), checkName)
	w.play(unheard.Merge(w.author, githubtest.Squash))
	w.wantCheck(w.repo.Tip(mainBranch), pushCheck, "success")

	group := w.enqueue(p, githubtest.Merge)
	w.wantButton(group.Head, checkName)
	w.play(group.Merge())
	w.wantButton(group.Head, pushCheck)
}
