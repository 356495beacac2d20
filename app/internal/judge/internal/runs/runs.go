// Package runs decides which of a held commit's workflow runs to cancel, and which to start once it clears.
// This is a race: a run starts before we hear of it. The package does no I/O.
package runs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/store"
)

// CanWait reports whether news of a run can be passed over, which keeps the many runs of clean commits cheap.
func CanWait(k *facts.Known) bool {
	if areOwed(k) {
		return false
	}
	checks := slices.Collect(maps.Values(k.Checks(k.Head)))
	clears := len(checks) > 0 && !slices.ContainsFunc(checks, func(r store.Run) bool { return !r.State.Clears() })
	runs, incomplete := k.Runs()
	return (incomplete == nil || github.IsFinal(incomplete)) && !slices.ContainsFunc(runs, func(run github.Run) bool {
		return run.Status == github.RunWaiting || run.AwaitsMaintainer() || !run.Ended() && !clears
	})
}

// Matter reports whether the commit's runs are worth listing. Those of one that simply passes are not.
func Matter(k *facts.Known, verdicts crossings.Verdicts) bool {
	state := verdicts.Governing().Strictest()
	isAsked := k.Subject == "" || k.Subject.Deploy().Head != "" || k.Republish
	isUnjudged := k.IsNew && len(verdicts) == 0
	return isAsked || isUnjudged || state == gate.Held || state == gate.Released || areOwed(k) || verdicts.Any(startsForkRuns)
}

func areOwed(k *facts.Known) bool {
	return len(k.Deploys()) > 0 || slices.ContainsFunc(k.Cancellations(), store.Cancellation.Owed)
}

// A Commit is what governs workflow runs and deploys.
type Commit struct {
	Verdicts crossings.Verdicts
	// State is the strictest of the verdicts that have a say, or "" if none has.
	State gate.State
}

// CommitOf lets a commit that has been cleared pass, whatever other branches are there.
func CommitOf(k *facts.Known, verdicts crossings.Verdicts) Commit {
	if k.WasCleared(k.Head) {
		return Commit{verdicts, gate.Passed}
	}
	return Commit{verdicts, verdicts.Governing().Strictest()}
}

// Bases returns the other branches from which the runs that may be let through take content.
func Bases(k *facts.Known) (bases []string) {
	runs, _ := k.Runs()
	for _, run := range append(slices.Clone(runs), k.Requester) {
		isOwed := slices.ContainsFunc(k.Cancellations(), func(c store.Cancellation) bool { return c.Run == run.ID && c.Owed() })
		isDeploying := slices.ContainsFunc(k.Deploys(), func(d store.Deploy) bool { return d.Run == run.ID })
		if run.RunsTestMerge() && (isOwed || isDeploying || run.AwaitsMaintainer()) {
			bases = append(bases, k.TestMergeBases(run)...)
		}
	}
	return bases
}

// Steer cancels or starts one run.
func (c Commit) Steer(k *facts.Known, run github.Run) effects.List {
	switch {
	case c.cancels(k):
		return c.cancel(k, run)
	// In observe mode a success does not mean that anyone has looked.
	case (c.State == gate.Passed || c.State == gate.Released) && run.AwaitsMaintainer() && c.Verdicts.From(k.SourceOf(run)).Any(startsForkRuns):
		return c.letThrough(k, run, effects.StartRun{Run: run.ID})
	}
	return nil
}

func startsForkRuns(v crossings.Verdict) bool {
	_, own := v.OwnBranch()
	return v.Question.GovernsRuns && v.Question.Discussed && !own && v.Policy.CI.ApproveForks
}

// letThrough waits while a run's test merge may have held content that is not its own commit's.
func (c Commit) letThrough(k *facts.Known, run github.Run, passage effects.Passage) effects.List {
	if run.RunsTestMerge() {
		if bases := k.TestMergeBases(run); len(bases) == 0 {
			return nil
		} else if tips.Insistence(k, bases...).Insists() {
			return tips.Watch(k, false)
		}
	}
	return effects.List{effects.Clearance{On: effects.GroundsOf(c.State), Passage: passage}}
}

// Notes say on the commit's checks what has been done. denied is true if GitHub has just refused to start a run.
func (c Commit) Notes(k *facts.Known, denied bool) (notes []string) {
	stages := map[store.Stage]int{}
	for _, cancellation := range k.Cancellations() {
		stages[cancellation.Stage]++
	}
	if cancelled := stages[store.Cancelled] + stages[store.Forced]; cancelled > 0 && c.State == gate.Held {
		notes = append(notes, fmt.Sprintf("Workflow runs cancelled: %d. They run again on approval. "+
			"Cancelling is a race, so their first steps may have run.", cancelled))
	}
	if stages[store.Restarted] > 0 && c.State.Clears() {
		notes = append(notes, fmt.Sprintf("Workflow runs cancelled while this was held, and started again: %d.", stages[store.Restarted]))
	}
	_, incomplete := k.Runs()
	if denied || stages[store.Denied] > 0 && c.State == gate.Held || c.cancels(k) && errors.Is(incomplete, github.ErrNoPermission) {
		notes = append(notes, "holdgate cannot cancel or start this commit's workflow runs: the App lacks the permission **Actions: write**.")
	}
	return notes
}
