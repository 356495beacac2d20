package e2e_test

import (
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// No commit changes here, so a report or a release that was kept from before would pass them all.
func TestStricterPolicyTakesBackPassesAndReleases(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	plain, once := w.open(clean), w.approved("once", held)
	w.wantSuccess(plain)
	w.play(w.approved("policy", policy("hold: [docs]\napproval: {count: 2}\n")).Merge(w.author, githubtest.Squash))
	w.wantCheck(w.repo.Tip(mainBranch), pushCheck, "success")

	for _, p := range []*pull{plain, once} {
		w.play(w.repo.RerequestSuite(w.author, p.Head()))
		w.wantHeld(p)
	}
	w.play(once.Merge(w.admin(), githubtest.Squash))
	w.wantWaiting(w.deploy("push", mainBranch, w.repo.Tip(mainBranch)))
}

func TestPolicyBindsTheMergeBehindIt(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	plain := w.open(clean)
	w.enqueue(w.approved("policy", policy("hold: [docs]\n")), githubtest.Merge)
	behind := w.enqueue(plain, githubtest.Merge)
	w.play(behind.Merge())
	wantText(t, page(w.wantButton(behind.Head, pushCheck)), "docs/guide.md")
}

func TestReleaseFromBeforeTheFloorCarriesNoMerge(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	p := w.open(held)
	w.play(w.press(p, w.colleague))
	w.wantSuccess(p)
	w.kill()
	merged := p.Merge(w.author, githubtest.Squash)
	w.setFloor(maintainersFloor)
	w.start()
	w.awaitRound(2)
	w.play(merged)

	tip := w.repo.Tip(mainBranch)
	d := w.deploy("push", mainBranch, tip)
	w.play(w.repo.Press(w.colleague, w.wantButton(tip, pushCheck), "approve"))
	w.wantWaiting(d)
	w.release(tip, pushCheck)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestHalfAReleaseCarriesNoMerge(t *testing.T) {
	t.Parallel()
	w := newFloorWorld(t, maintainersFloor, policy("approval: {by: ['@colleague']}"))
	p := w.open(held)
	w.play(w.press(p, w.colleague))
	group := w.enqueue(p, githubtest.Merge)
	w.wantButton(group.Head, checkName)
	w.play(group.Merge())
	w.wantWaiting(w.deploy("push", mainBranch, group.Head))
}
