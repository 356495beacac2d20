// Package deploys decides what to answer the jobs that wait to enter a gated environment. To hold one is to stay silent.
// The package does no I/O.
package deploys

import (
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Waiting is a job that GitHub holds until this App answers. Its Insistence is why its commit's verdict cannot release it.
type Waiting struct {
	store.Deploy
	run github.Run
	// Subject is that of its own crossing, if it needs one.
	Subject gate.Subject
}

// Find adds the deploys of a run whose requests were lost.
func Find(k *facts.Known, run github.Run) effects.List {
	if run.Status != github.RunWaiting {
		return nil
	}
	return effects.List{effects.TieDeploys{Run: run.ID, Source: k.SourceOf(run), Awaited: k.AwaitedEnvironments(run.ID)}}
}

// Classify says what a deploy waits for. It returns nil if its run has ended.
func Classify(k *facts.Known, verdicts crossings.Verdicts, d store.Deploy) (*Waiting, effects.List) {
	w := &Waiting{Deploy: d, run: k.Run(d.Run)}
	if w.run.Ended() {
		return nil, effects.List{effects.ForgetDeploy(d)}
	}
	// What is wrong with the run comes first, since it binds the policy and the floor alike.
	var lasts bool
	w.Insistence, lasts = insistenceOfRun(k, verdicts, *w)
	if r := k.Rules(); !w.Insistence.Insists() && slices.ContainsFunc(gate.Sides(r.Policy, r.Floor), func(s gate.Side) bool { return s.AlwaysHolds(d.Environment) }) {
		w.Insistence.Cause = gate.AlwaysWaits
	}
	key := gate.Deploy{Head: k.Head, Environment: d.Environment}
	if w.Insistence.Insists() {
		key.Attempt = fmt.Sprintf("%d.%d", d.Run, w.run.Attempt)
	}
	if w.Subject = key.Subject(); lasts {
		return w, effects.List{effects.SaveInsistence(w.Deploy)}
	}
	return w, nil
}

// ownCommitEvents start runs that are about their own commit. No other event is trusted, since GitHub keeps adding them.
var ownCommitEvents = []string{
	"push", "create", "release", "merge_group", "schedule", "workflow_dispatch", "repository_dispatch",
	"deployment", "deployment_status", "page_build", "dynamic",
}

// insistenceOfRun also reports whether it has found one that must outlast its cause.
func insistenceOfRun(k *facts.Known, verdicts crossings.Verdicts, w Waiting) (_ gate.Insistence, lasts bool) {
	switch event := w.run.Event; {
	case event == "":
		return gate.Insistence{Cause: gate.RunIsUnread}, false
	case slices.Contains(ownCommitEvents, event):
		return gate.Insistence{}, false
	case event == "pull_request_target" && len(verdicts.OfPulls().From(k.SourceOf(w.run))) > 0:
		return tips.Insistence(k, k.Repo().DefaultBranch), false
	case !w.run.RunsTestMerge():
		return gate.Insistence{Cause: gate.RunMayDeployAnother, About: event}, false
	case w.Insistence.Insists():
		return w.Insistence, false
	}
	bases := k.TestMergeBases(w.run)
	if len(bases) == 0 {
		return gate.Insistence{Cause: gate.PullIsUnknown}, false
	}
	// The run's merge stays as it was made, while an unprotected base can be cleaned, deleted or swapped for another.
	if found := tips.Insistence(k, slices.DeleteFunc(slices.Clone(bases), k.IsProtected)...); found.Insists() {
		return found, true
	}
	return tips.Insistence(k, bases...), false
}
