package runs

import (
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/store"
)

// cancelGrace is how long a cancelled run may go on before it is forced to stop.
const cancelGrace = time.Second

// sparedEvents start runs that are not those of the branch which they name, or that GitHub cannot run again.
var sparedEvents = []string{"pull_request_target", "workflow_run", "merge_group", "release", "dynamic"}

func (c Commit) cancels(k *facts.Known) bool {
	isOrphan := len(c.Verdicts) == 0 && c.State == "" && !k.Rules().Observes()
	return (c.State == gate.Held || isOrphan) && k.Rules().Policy.CI.Cancel
}

func (c Commit) cancel(k *facts.Known, run github.Run) effects.List {
	isTried := slices.ContainsFunc(k.Cancellations(), func(known store.Cancellation) bool {
		return known.Run == run.ID && known.Attempt == run.Attempt && known.Stage != store.Intended && known.Stage != store.Denied
	})
	switch {
	case run.Ended() || run.AwaitsMaintainer() || isTried:
	// A run in which nothing but a deploy waits is held already, and is asked about again when it moves on.
	case run.Status == github.RunWaiting && !k.HasBusyJob(run.ID):
	case c.spares(k, run):
	case c.State == gate.Held || orphanHolds(k, run):
		return effects.List{effects.CancelRun{Run: run.ID, Attempt: run.Attempt}}
	}
	return nil
}

// orphanHolds judges a run whose branch has moved on or gone, as it will if someone pushes and at once covers their tracks.
// A fork's is left alone: its pull request may be yet to arrive, with a base whose verdict would never start it again.
func orphanHolds(k *facts.Known, run github.Run) bool {
	return !k.IsFromFork(run) && !approvals.Cover(k, k.Rules(), tips.OrphanBaseline(k), k.Head)
}

// spares reports whether a run is one that may be half way through a release: a protected branch's, a tag's, or an approved deploy.
func (c Commit) spares(k *facts.Known, run github.Run) bool {
	switch {
	case k.HasDeployed(run.ID) || slices.Contains(sparedEvents, run.Event):
		return true
	case k.IsFromFork(run):
		return false
	case k.IsProtected(run.HeadBranch):
		return true
	case run.RunsTestMerge():
		return false
	}
	// A run does not say whether its name is a branch's or a tag's, so it must be known as the one and not be the other.
	isBranch := len(k.Pushers(k.SourceOf(run))) > 0 || len(c.Verdicts.From(k.SourceOf(run))) > 0
	return !isBranch || k.IsTag(run.HeadBranch)
}

// FollowUp takes a cancelled run a stage further.
func (c Commit) FollowUp(k *facts.Known, cancelled store.Cancellation) effects.List {
	if !cancelled.Owed() {
		return nil
	}
	switch run := k.Run(cancelled.Run); {
	case run.Status == "":
	case run.Attempt != cancelled.Attempt || run.Ended() && !run.WasCancelled():
		return effects.List{effects.SetStage(cancelled.At(store.Missed))}
	case run.Ended() && c.State.Clears():
		return c.letThrough(k, run, effects.Rerun(cancelled))
	case !run.Ended() && cancelled.Stage == store.Cancelled && cancelled.Age >= cancelGrace:
		return effects.List{effects.ForceCancelRun(cancelled)}
	}
	return nil
}

// IsStopping reports whether a cancelled run has yet to stop, and there will be more to do when it has or does not.
func (c Commit) IsStopping(k *facts.Known) bool {
	return slices.ContainsFunc(k.Cancellations(), func(cancelled store.Cancellation) bool {
		if cancelled.Stage != store.Cancelled && (cancelled.Stage != store.Forced || !c.State.Clears()) {
			return false
		}
		run := k.Run(cancelled.Run)
		return run.Status != "" && !run.Ended()
	})
}
