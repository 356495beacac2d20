package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const (
	pushCheck   = "holdgate: push"
	production  = "production"
	deployCheck = "holdgate: deploy " + production
	// keepRuns lets a held commit's run live to reach its deploy.
	keepRuns = "ci: {cancel: false}\n"
)

var (
	news         = files{"NEWS.md": "Released.\n"}
	license      = files{"LICENSE": "Free to use.\n"}
	envrc        = files{".envrc": "./enter.sh\n"}
	mergeMethods = map[string]githubtest.MergeMethod{"merge": githubtest.Merge, "squash": githubtest.Squash, "rebase": githubtest.Rebase}
)

// newClearedWorld is newWorld once the server has seen the default branch, whose tip is therefore cleared.
func newClearedWorld(t *testing.T, edits ...githubtest.Edit) *world {
	t.Helper()
	w := newWorld(t, edits...)
	w.advanceMain(license)
	return w
}

// play is deliver, with the events that the server's own calls cause delivered in their turn.
func (w *world) play(batches ...deliveries) {
	w.t.Helper()
	for _, batch := range batches {
		w.deliver(batch)
		for caused := w.github.TakeEvents(); len(caused) > 0; caused = w.github.TakeEvents() {
			w.deliver(caused)
		}
	}
}

// push plays the author's push of a branch with the edits on top of base, and returns its tip.
func (w *world) push(branch, base string, edits ...githubtest.Edit) string {
	w.t.Helper()
	w.play(w.branch(branch, base, edits...))
	return w.repo.Tip(branch)
}

// approved opens a pull request of held edits, and has the maintainer release it.
func (w *world) approved(branch string, edits ...githubtest.Edit) *pull {
	w.t.Helper()
	p, sent := w.propose(branch, mainBranch, edits...)
	w.play(sent)
	w.play(w.press(p, w.maintainer))
	w.wantSuccess(p)
	return p
}

// run plays the start of a workflow.
func (w *world) run(event, ref, commit string) *githubtest.Run {
	w.t.Helper()
	run, started := w.repo.StartRun(w.author, event, ref, commit)
	w.play(started)
	return run
}

// enter plays a run's arrival at a gated environment.
func (w *world) enter(run *githubtest.Run, environment string) *githubtest.Deployment {
	w.t.Helper()
	d, requested := run.Deploy(environment)
	w.play(requested)
	return d
}

// deploy plays a workflow from its start to the production environment.
func (w *world) deploy(event, ref, commit string) *githubtest.Deployment {
	w.t.Helper()
	return w.enter(w.run(event, ref, commit), production)
}

func (w *world) restart() {
	w.t.Helper()
	w.kill()
	w.start()
	w.drain()
}

func (w *world) wantDeploys(want githubtest.DeploymentState, deployments ...*githubtest.Deployment) {
	w.t.Helper()
	for i, d := range deployments {
		if got := d.State(); got != want {
			w.t.Fatalf("deployment %d of %d is %s, want %s; its notes: %q", i+1, len(deployments), got, want, d.Notes())
		}
	}
}

// wantWaiting also insists on a status note that says so.
func (w *world) wantWaiting(deployments ...*githubtest.Deployment) {
	w.t.Helper()
	w.wantDeploys(githubtest.Waiting, deployments...)
	for i, d := range deployments {
		if len(d.Notes()) == 0 {
			w.t.Errorf("deployment %d of %d waits without a note", i+1, len(deployments))
		}
	}
}

// wantButton checks that a check holds, has never passed, and offers the button.
func (w *world) wantButton(commit, name string) githubtest.CheckRun {
	w.t.Helper()
	run := w.wantCheck(commit, name, "action_required")
	if !run.Offers("approve") {
		w.t.Fatalf("check %q has no button:\n%s", name, page(run))
	}
	if slices.ContainsFunc(w.repo.CheckHistory(commit), func(r githubtest.CheckRun) bool { return r.Name == name && r.Passes() }) {
		w.t.Fatalf("check %q has passed before it was held", name)
	}
	return run
}

// release has the maintainer press the button of a check, which must then succeed.
func (w *world) release(commit, name string) {
	w.t.Helper()
	w.play(w.repo.Press(w.maintainer, w.wantButton(commit, name), "approve"))
	w.wantCheck(commit, name, "success")
}

// releaseAnyhow has the maintainer press every button that a commit shows. It must show one.
func (w *world) releaseAnyhow(commit string) {
	w.t.Helper()
	shown := map[string]githubtest.CheckRun{}
	for _, earlier := range w.repo.CheckHistory(commit) {
		if run, _ := w.repo.Check(commit, earlier.Name); run.Offers("approve") {
			shown[run.Name] = run
		}
	}
	if len(shown) == 0 {
		w.t.Fatalf("no check on %s shows a way to release it", commit)
	}
	for _, run := range shown {
		w.play(w.repo.Press(w.maintainer, run, "approve"))
	}
}

func (w *world) wantNoCheck(commit, name string) {
	w.t.Helper()
	if run, exists := w.repo.Check(commit, name); exists {
		w.t.Errorf("the commit has a needless check %q: %s", name, run.Output.Title)
	}
}

// calls counts the requests for an operation that name a part of an address, whatever their answer.
func (w *world) calls(operation, part string) (n int) {
	for _, request := range w.github.Requests() {
		if request.Operation == operation && strings.Contains(request.URI, part) {
			n++
		}
	}
	return n
}
