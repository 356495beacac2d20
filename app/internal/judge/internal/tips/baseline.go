package tips

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
)

// Baseline says what a commit that is bound for a protected branch is compared with before it may
// run or deploy. That is always something cleared, and the commit itself if it has been.
func Baseline(k *facts.Known, target, head string) scans.Baseline {
	b := k.Branch(target)
	k.Tip(target) // which must exist
	if k.WasCleared(head) {
		return scans.Directly(head)
	}
	base := k.MergeBase(b.Cleared, head)
	if base == head {
		return scans.Directly(b.Cleared)
	}
	switch trusted := trustedAncestor(k, b, base); trusted {
	case "":
		return scans.Directly("")
	case base:
		return scans.Baseline{Commit: b.Cleared}
	default:
		return scans.Baseline{Commit: trusted}
	}
}

// trustedAncestor returns a commit of a branch's history or, if that may hold what was never approved
// and since taken out, the nearest ancestor that cannot. It returns "" if there is none.
func trustedAncestor(k *facts.Known, b facts.Branch, commit string) string {
	if commit == "" || k.WasCleared(commit) {
		return commit
	}
	oldest := k.MergeBase(b.First, commit)
	if isFromBeforeHoldgate := oldest == commit; isFromBeforeHoldgate || k.Passes(k.Rules(), scans.Directly(b.Cleared), commit) {
		return commit
	}
	for _, ancestor := range slices.Backward(Chain(k, b.First, commit)) {
		if k.WasCleared(ancestor.ID) {
			return ancestor.ID
		}
	}
	return oldest
}

// OrphanBaseline is Baseline for the job's commit where no crossing gives it a target. It goes by
// where the commit is in history. A ref's name says nothing: anyone can make a tag called "main".
func OrphanBaseline(k *facts.Known) scans.Baseline {
	against := Baseline(k, k.Repo().DefaultBranch, k.Head)
	if against.Direct && against.Commit != "" {
		return against
	}
	for _, tip := range k.ClearedTips() {
		if tip != k.Trunk().Cleared && k.IsAncestor(k.Head, tip) {
			return scans.Directly(tip)
		}
	}
	return against
}

// Insistence is for a run that also takes content from some branches, which its commit's verdict may not cover.
// It is zero if they add nothing that is held.
func Insistence(k *facts.Known, branches ...string) gate.Insistence {
	for _, name := range branches {
		if k.IsProtected(name) {
			k.Branch(name) // which reads the tip too
		}
		if tip := k.TipIfAny(name); tip == "" {
			return gate.Insistence{Cause: gate.BaseIsGone, About: name}
		} else if addsHeldContent(k, name, tip) {
			return gate.Insistence{Cause: gate.BaseIsHeld, About: name}
		}
	}
	return gate.Insistence{}
}

func addsHeldContent(k *facts.Known, branch, tip string) bool {
	switch protected := k.IsProtected(branch); {
	case protected && k.Branch(branch).Cleared == tip, k.IsAncestor(tip, k.Head):
		return false
	case protected:
		return true
	}
	against := Baseline(k, k.Repo().DefaultBranch, tip)
	authors := approvals.AuthorsOf(k, gate.Crossing{Repo: k.Repo(), Subject: gate.PushSubject(branch), Source: gate.NewSource(k.Repo().ID, branch)})
	return !approvals.Cover(k, k.Rules().ForAuthors(authors), against, tip)
}
