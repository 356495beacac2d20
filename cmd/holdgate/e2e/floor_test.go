package e2e_test

import (
	"os"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const maintainersFloor = "approval: {by: ['@maintainer']}\n"

// newFloorWorld is newClearedWorld under an operator's floor.
func newFloorWorld(t *testing.T, floor string, edits ...githubtest.Edit) *world {
	t.Helper()
	w := newStoppedWorld(t, defaultEngine(), edits...)
	w.setFloor(floor)
	w.launch()
	w.advanceMain(license)
	return w
}

// setFloor applies from the next start.
func (w *world) setFloor(floor string) {
	w.t.Helper()
	check(w.t, os.WriteFile(w.file("floor.yml"), []byte(floor), 0o600))
	w.env = append(w.env, "HOLDGATE_FLOOR="+w.file("floor.yml"))
}

func TestFloorAndPolicyMustBothRelease(t *testing.T) {
	t.Parallel()
	w := newFloorWorld(t, maintainersFloor, policy("approval: {by: ['@colleague']}"))
	p := w.open(held)
	w.deliver(w.press(p, w.author))
	w.wantRefused(p, w.author)
	w.deliver(w.press(p, w.colleague))
	wantText(t, page(w.wantAlwaysHeld(p)), "policy** has its approval, from `colleague`", "floor** needs 1 approval from `@maintainer`")
	w.deliver(w.review(p, w.maintainer))
	w.wantSuccess(p)

	w.play(p.Merge(w.maintainer, githubtest.Squash))
	w.wantDeploys(githubtest.Admitted, w.deploy("push", mainBranch, w.repo.Tip(mainBranch)))
}

func TestFloorIsNotLiftedByThePolicy(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{"observe": "mode: observe", "allow": "allow: ['**']"}, func(t *testing.T, text string) {
		w := newFloorWorld(t, maintainersFloor, policy(text))
		p := w.open(held)
		wantText(t, page(w.wantAlwaysHeld(p)), "The operator's floor holds")
		w.deliver(w.press(p, w.colleague))
		w.wantRefused(p, w.colleague)
		w.deliver(w.press(p, w.maintainer))
		w.wantSuccess(p)

		pushed := w.advanceMain(envrc)
		d := w.deploy("push", mainBranch, pushed)
		w.wantWaiting(d)
		w.release(pushed, pushCheck)
		w.wantDeploys(githubtest.Admitted, d)
	})
}

func TestFloorThatObservesLeavesThePolicyInForce(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{"mode": "mode: observe", "listed": "observe: ['acme/*']"}, func(t *testing.T, text string) {
		w := newFloorWorld(t, maintainersFloor+"hold: [docs]\n"+text)
		p := w.open(clean)
		wantText(t, page(w.wantSuccess(p)), "floor is in observe mode here, and would hold 1 change")
		w.deliver(p.Push(w.author, held))
		w.wantHeld(p)
		w.deliver(w.press(p, w.colleague))
		w.wantSuccess(p)
	})
}

func TestFloorIsStrictForAnAuthor(t *testing.T) {
	t.Parallel()
	w := newFloorWorld(t, "strict_for: [author]", policy("allow: ['**']"))
	w.wantAlwaysHeld(w.open(clean))
	w.play(w.repo.Push(w.author, mainBranch, w.repo.Commit(w.repo.Tip(mainBranch), news)))
	w.wantButton(w.repo.Tip(mainBranch), pushCheck)
}

func TestFloorTakesNoStandIn(t *testing.T) {
	t.Parallel()
	w := newFloorWorld(t, maintainersFloor, policy("approval: {by: ['@gone']}"))
	p := w.open(policy("approval: {count: 1}\n"))
	w.deliver(w.press(p, w.admin()))
	w.wantAlwaysHeld(p)
	w.deliver(w.press(p, w.maintainer))
	w.wantSuccess(p)
}

func TestFloorHasEveryDeployWait(t *testing.T) {
	t.Parallel()
	w := newFloorWorld(t, maintainersFloor+"deploy: {always: [production]}", policy("approval: {by: ['@colleague']}"))
	tip := w.repo.Tip(mainBranch)
	d := w.deploy("push", mainBranch, tip)
	w.play(w.repo.Press(w.colleague, w.wantButton(tip, deployCheck), "approve"))
	w.wantWaiting(d)
	w.release(tip, deployCheck)
	w.wantDeploys(githubtest.Admitted, d)
}

func TestCheckCountsAllowedHoldsAndNamesTheirLines(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("allow:\n  - .envrc\n  - .vscode/\n"))
	wantText(t, page(w.wantSuccess(w.open(held, envrc))), "allows 2 changes that would otherwise hold, by line 2 and line 3")
}
