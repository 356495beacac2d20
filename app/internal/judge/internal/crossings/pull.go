package crossings

import (
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
)

// Pull is the kind that holds the merge of a pull request.
type Pull struct{ intoBranch }

// Locate implements Kind.
func (Pull) Locate(k *facts.Known, subject gate.Subject, _ gate.History) (gate.Crossing, bool) {
	pull, exists := k.LocatePull(subject.PullNumber())
	return k.CrossingOf(pull), exists
}

// Ask implements Kind.
func (Pull) Ask(k *facts.Known, c gate.Crossing) Question {
	q := askOfMerge(k, c, approvals.AuthorsOf(k, c))
	q.Discussed = true
	branch, own := c.OwnBranch()
	if own {
		q.Log.Branch = branch
	}
	// An approval belongs to a branch together with its pull request.
	push := gate.PushSubject(branch)
	if own && q.GovernsRuns && !k.IsProtected(branch) && (k.History(push).HasApprovalFor(c.Target) || k.History(push).AwaitsRevocation()) {
		q.Handover = effects.List{effects.HandOver{Branch: push, Pull: c.Subject, Target: c.Target}}
	}
	return q
}

// End implements Kind.
func (Pull) End(k *facts.Known, c gate.Crossing) effects.List {
	pull, _ := k.LocatePull(c.Subject.PullNumber())
	if pull.Merged && k.IsProtected(c.Target) {
		_, list := tips.RecordMerge(k, pull)
		return list
	} else if pull.Merged {
		return nil
	}
	return effects.List{effects.DropReleases{Subject: c.Subject}}
}

// Abandoned returns the branches of those closed crossings that were pull requests, and were not merged.
func Abandoned(k *facts.Known, closed []gate.Crossing) (sources []gate.Source) {
	for _, c := range closed {
		if number := c.Subject.PullNumber(); number != 0 {
			pull, _ := k.LocatePull(number)
			if branch, own := c.OwnBranch(); !pull.Merged && (!own || !k.IsProtected(branch)) {
				sources = append(sources, c.Source)
			}
		}
	}
	return sources
}

// UnheardPulls returns the pull requests that GitHub lists at the commit, whose events may be late or lost.
// No success is complete without them. Another event's job needs them at the commit that it came for, and not at those its subject has left.
func UnheardPulls(k *facts.Known, known Verdicts) (subjects []gate.Subject) {
	if !known.Any(func(v Verdict) bool { return v.State.Clears() }) && (k.Subject.PullNumber() != 0 || k.Head == "" || k.IsFormer) {
		return nil
	}
	for _, pull := range k.PullsHere() {
		if pull.State == "open" && pull.Head.SHA == k.Head {
			subjects = append(subjects, gate.PullSubject(pull.Number))
		}
	}
	return subjects
}
