package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const routineAge = 7 * 24 * time.Hour

func usesSetup(ref string) files {
	return files{".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - uses: tools/setup@" + ref + "\n"}
}

// newBumpWorld uses v1.0.0 of an action, and returns the commit of a v1.1.0 of the given age.
func newBumpWorld(t *testing.T, age time.Duration) (w *world, release string) {
	t.Helper()
	w = newWorld(t, usesSetup("v1.0.0"), policy("routine: {action_bumps: 7d}\n"))
	action := w.github.NewAction("tools", "setup")
	first := action.Tip(mainBranch)
	release = action.Commit(first, files{"index.js": "// new\n"})
	action.Release(first, githubtest.Release{Tag: "v1.0.0", Published: time.Now().Add(-2 * routineAge)})
	action.Release(release, githubtest.Release{Tag: "v1.1.0", Published: time.Now().Add(-age)})
	return w, release
}

func TestOldBumpPassesAfterAnOutage(t *testing.T) {
	t.Parallel()
	w, release := newBumpWorld(t, routineAge+time.Hour)
	p, sent := w.propose("topic", mainBranch, usesSetup(release))
	lift := w.failDuring(githubtest.Fault{Operation: "repos/list-tags", Status: http.StatusBadGateway}, sent)
	w.wantNeverPassed(p)
	lift()
	w.drain()
	wantText(t, page(w.wantSuccess(p)), "tag `v1.1.0`", "7 days", "belongs to that repository", "/tools/setup/compare/v1.0.0..."+release, "Routine")
}

func TestYoungBumpHoldsAndIsScheduledOnce(t *testing.T) {
	t.Parallel()
	w, release := newBumpWorld(t, time.Hour)
	p := w.open(usesSetup(release + " # v1.0.0"))
	wantText(t, page(w.wantAlwaysHeld(p)), "tag `v1.1.0`", "judged again at")
	if n := w.count("queued"); n != 1 {
		t.Errorf("%d jobs wait, want 1", n)
	}
}

func TestUnseenActionHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, usesSetup("v1"), policy("routine: {action_bumps: 7d}\n"))
	wantText(t, page(w.wantAlwaysHeld(w.open(usesSetup("v2")))), "release unknown")
}

func TestBumpComesOfAge(t *testing.T) {
	t.Parallel()
	w, release := newBumpWorld(t, routineAge-3*time.Second)
	p := w.open(usesSetup(release))
	w.drain()
	wantText(t, page(w.wantSuccess(p)), "Routine")
}
