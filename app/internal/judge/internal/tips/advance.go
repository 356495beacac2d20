// Package tips decides how far a protected branch is cleared, and what a commit is therefore judged against. It does no I/O.
package tips

import (
	"cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
)

// Next takes a protected branch's cleared tip one move further, if that needs no human. It reports whether there may be another.
// The default branch must go first, since it has the policy.
func Next(k *facts.Known, name string) (more bool, list effects.List) {
	b, subject := k.Branch(name), gate.PushSubject(name)
	switch {
	case b.Tip == "" || b.Cleared == b.Tip:
		return false, nil
	case b.Cleared == "":
		return true, move(b, start(k, b), effects.FirstSight, "")
	}
	// A job that is about something else leaves a tip that is known to be held alone.
	isAside := k.Subject != subject && k.Head != b.Tip
	if last := k.Checks(b.Tip)[gate.PushCheck]; isAside && last.State == gate.Held && last.Subject == subject {
		return false, nil
	}
	to, list := advance(k, b)
	if isAside && (to == "" || to == b.Tip) {
		// The push's event may be lost, and its check is the only way to release it.
		list = append(list, effects.Queue(k.Job(subject, b.Tip)))
	}
	return to != "", append(KeepPolicy(k), list...)
}

// KeepPolicy keeps the policy in force, if it is valid, to stand in for a later one that is not.
func KeepPolicy(k *facts.Known) effects.List {
	if r := k.Rules(); r.Broken == nil {
		return effects.List{effects.SavePolicy{Policy: r.Own}}
	}
	return nil
}

// advance returns where the cleared tip goes next, or "".
func advance(k *facts.Known, b facts.Branch) (to string, list effects.List) {
	r := k.Rules()
	switch to := recut(k, b); {
	case to != "":
		return to, move(b, to, effects.NothingHeld, "cleared on the branch that this was cut from")
	case r.Observes():
		return b.Tip, move(b, b.Tip, effects.ObserveMode, "observe mode")
	case !r.DependOnAuthors() && approvals.Suffice(k, nil, k.Report(r, scans.Directly(b.Cleared), b.Tip)):
		return b.Tip, move(b, b.Tip, effects.NothingHeld, "nothing held")
	}
	stretch := OnBranch(k, b)
	if stretch.End == "" {
		return "", stretch.Effects
	}
	return stretch.End, append(stretch.Effects, move(b, stretch.End, effects.Approved, "nothing held but what was approved before it was merged")...)
}

func move(b facts.Branch, to string, on effects.Grounds, reason string) effects.List {
	return effects.List{effects.Clearance{On: on, Passage: effects.MoveTip{Branch: b.Name, From: b.Cleared, To: to, Grounds: store.Entry{Reason: reason}}}}
}

// start chooses a branch's first cleared tip, such that no push that was delivered is waved through.
func start(k *facts.Known, b facts.Branch) string {
	switch {
	case b.Origin != "" && k.HasCommit(b.Origin):
		return b.Origin
	case b.Origin != "" || b.CreatedAs == "" || b.Name == k.Repo().DefaultBranch:
		return b.Tip
	}
	return cmp.Or(cutFrom(k, b.CreatedAs), k.Trunk().Cleared)
}

// cutFrom returns as much of a new protected branch as is cleared already, or "". Anyone can create one under a pattern such as "release/*".
func cutFrom(k *facts.Known, commit string) string {
	if k.WasCleared(commit) {
		return commit
	}
	return trustedAncestor(k, k.Trunk(), k.MergeBase(k.Trunk().Cleared, commit))
}

// recut returns a later start for a new branch, once more of what it was cut from has been cleared, or "".
func recut(k *facts.Known, b facts.Branch) string {
	if b.CreatedAs == "" || b.Cleared == b.CreatedAs || b.Name == k.Repo().DefaultBranch {
		return ""
	}
	if later := cutFrom(k, b.CreatedAs); later != "" && later != b.Cleared && k.IsAncestor(b.Cleared, later) {
		return later
	}
	return ""
}

// Watch has the commit judged again when a cleared tip that it may be waiting for moves: one that is behind its branch or, with all, any.
func Watch(k *facts.Known, all bool) (list effects.List) {
	for _, b := range k.BranchesRead() {
		if b.Tip != "" && b.Cleared != "" && (all || b.Cleared != b.Tip) {
			list = append(list, effects.Watch{Branch: b.Name, Cleared: b.Cleared})
		}
	}
	return list
}
