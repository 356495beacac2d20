package model

import (
	"fmt"

	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

// A run is a workflow run.
type run struct {
	*githubtest.Run
	number int
	commit *commit
}

func (r *run) String() string { return fmt.Sprintf("run %d of %v", r.number, r.commit) }

func isRunning(r *run) bool { return r.State().Status == "in_progress" }

// startRun starts a workflow for a pull request, for a push, or by dispatch on a commit that a branch has had.
func (w *world) startRun() bool {
	w.startRunWith(45)
	return true
}

// startRunWith takes the chance, in percent, that the run is a pull request's.
func (w *world) startRunWith(pullChance int) {
	r := &run{number: len(w.runs) + 1}
	var sent githubtest.Deliveries
	cause := "push"
	if p, ok := pick(w, w.pulls, isOpen); ok && w.chance(pullChance) {
		r.commit, cause = p.head, "pull request "+p.String()
		r.Run, sent = p.StartRun(p.author.User)
	} else {
		b, _ := pick(w, w.branches, func(b *branch) bool { return !b.forked })
		if b.name == scratch && w.chance(70) || w.chance(30) {
			b = w.bases[trunk]
		}
		if r.commit = b.tip; w.chance(35) {
			r.commit, cause = oneOf(w, b.pushes...).to, "workflow_dispatch"
		}
		r.Run, sent = w.repo.StartRun(w.author.User, cause, b.name, r.commit.id)
		cause += " on " + b.name
	}
	w.runs = append(w.runs, r)
	if w.did(sent, webhook.EventWorkflowRun, "%v starts for %s", r, cause); isRunning(r) && w.chance(35) {
		w.deployFrom(r)
	}
}

func (w *world) deploy() bool {
	r, ok := pick(w, w.runs, isRunning)
	if ok {
		w.deployFrom(r)
	}
	return ok
}

func (w *world) deployFrom(r *run) {
	_, sent := r.Deploy("production")
	w.did(sent, webhook.EventDeploymentProtectionRule, "%v asks to deploy", r)
}

// endOrRepeatRun finishes a run, or has a person start a finished one again.
func (w *world) endOrRepeatRun() bool {
	r, ok := pick(w, w.runs, func(*run) bool { return true })
	switch {
	case !ok:
	case r.State().Status == "completed":
		w.did(r.Rerun(w.author.User), webhook.EventWorkflowRun, "%v starts %v again", w.author, r)
	default:
		w.did(r.Finish(oneOf(w, "success", "cancelled")), webhook.EventWorkflowRun, "%v ends", r)
	}
	return ok
}
