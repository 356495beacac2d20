package model

import (
	"cmp"
	"slices"

	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// An approval is an attempt to approve, whether or not it is any good.
type approval struct {
	*news
	by     person
	method policy.Method
	// check is the one whose button was pressed, or whose command was copied.
	check     *check
	review    *githubtest.Review
	reviewed  *commit
	dismissal *news
	// undisturbedFrom is when it was made or, if a job was under way then, when that began.
	undisturbedFrom moment
}

// isOnCheck reports whether it is for just what one check showed.
func (a *approval) isOnCheck() bool {
	return a.method == policy.MethodButton || a.method == policy.MethodPasskey
}

// A withdrawal is a closing, a reopening, or a revocation by an approver.
type withdrawal struct {
	*news
	// closed is, for a reopening, when the pull request was closed.
	closed moment
	// revokes is true of a revocation, which the server can find at any time among the comments.
	revokes bool
	// contestable is true of a revocation by someone whom not all of the history's rules list. It may count or not.
	contestable bool
}

// A grant is what an approval is for. Its change has only what held.
type grant struct {
	target string
	change change
}

// A question asks whose approvals may count, for all that the server had to know.
type question struct {
	// under is the regime in force.
	under regime
	// known is the moment before which whatever the server heard binds it.
	known moment
	// pushed is the same for pushes, which bar their pushers.
	pushed moment
	// forMerge is true of a pull request's own check.
	forMerge bool
	// merged is true if known is the moment of a merge, which no later approval covers.
	merged bool
	// recorded is true if the server may go by what it released earlier, without judging that again.
	recorded bool
}

// grants returns what an approval can honestly be taken to be for: one thing, unless the pull request
// or its base moved before the server could look.
func (w *world) grants(b *branch, a *approval) (grants []grant) {
	if a.isOnCheck() {
		return a.check.shows
	}
	views := w.viewsDuring(a.made, w.restAfter(a.heard))
	for _, v := range views {
		if a.method == policy.MethodReview {
			base := views[0].places[b.pull].base
			for _, r := range w.regimesOf(a) {
				grants = append(grants, grant{base, r.holds(a.reviewed.changeFor(v.tips[base]))})
			}
			continue
		}
		for _, shown := range a.check.shows {
			grants = append(grants, grant{v.places[b.pull].base, shown.change})
		}
	}
	return grants
}

// regimesOf returns those under which the server may have taken an approval in.
func (w *world) regimesOf(a *approval) []regime {
	return w.regimesDuring(a.undisturbedFrom, w.restAfter(a.heard))
}

// mayStand reports whether the server has been given no reason to set an approval aside.
func (w *world) mayStand(b *branch, a *approval, q question) bool {
	if !a.by.approves || q.merged && a.made > q.known || a.dismissal != nil && a.dismissal.heard < q.known {
		return false
	}
	precedes := func(x withdrawal) bool { return a.made < x.made }
	switch {
	case !a.isOnCheck():
		if hadAHand(b, a.by, max(q.pushed, a.made)) {
			return false
		}
	case a.check.ofPull:
		precedes = func(x withdrawal) bool { return a.check.written < x.made }
	case q.forMerge: // it is the branch's until it passes to the pull request, which may be on reopening
		precedes = func(x withdrawal) bool { return a.heard < cmp.Or(x.closed, x.made) }
	case b.pull == nil:
		return true
	default:
		precedes = func(x withdrawal) bool { return w.passedToPull(b, a) < x.made }
	}
	return !slices.ContainsFunc(b.pull.withdrawals, func(x withdrawal) bool { return x.heard < q.known && !x.contestable && precedes(x) })
}

// passedToPull returns by when a press on a branch's check had surely become its pull request's approval, or never.
// That waits while the default branch has held content of its own to clear.
func (w *world) passedToPull(b *branch, a *approval) moment {
	for _, c := range w.checks {
		if c.branch == b && c.Name == checkFor(trunk) && c.Conclusion != "" && a.heard < c.jobStart &&
			!slices.ContainsFunc(w.bases[trunk].pushes, func(p push) bool { return p.made < c.written && p.to.tree != tree{} }) {
			return c.written
		}
	}
	return never
}

// hadAHand reports whether someone is the author, or was known by some moment to have pushed. GitHub logs no push to a fork.
func hadAHand(b *branch, who person, by moment) bool {
	return who.ID == b.pull.author.ID || slices.ContainsFunc(b.pushes, func(p push) bool {
		return p.by.ID == who.ID && (p.heard < by || !b.forked && p.made <= by)
	})
}

// mayBeApproved reports whether a grant needs no approval, or enough people have given it in approvals that may stand.
func (w *world) mayBeApproved(b *branch, g grant, q question) bool {
	return q.under.releases(g.change, b.approvals, w.mayGive(b, g, q)) && !w.isRejected(g.change, b.pull, q.known)
}

func (w *world) mayGive(b *branch, g grant, q question) func(*approval) bool {
	return func(a *approval) bool { return w.mayStand(b, a, q) && slices.Contains(w.grants(b, a), g) }
}

// mayHaveReleased reports whether a change is held, and the approvals that count are enough for it. A recorded release may be
// from under any regime since one of them was made, but none from without the floor will do under it.
func (w *world) mayHaveReleased(c change, one *approval, q question, approvals []*approval, counts func(*approval) bool) bool {
	regimes := []regime{q.under}
	if q.recorded {
		regimes = w.regimesDuring(one.undisturbedFrom, never)
	}
	return slices.ContainsFunc(regimes, func(r regime) bool {
		return (r.floor != nil || q.under.floor == nil) && r.holds(c) == c && r.releases(c, approvals, counts)
	})
}

// mayBeApprovedAt returns the changes for the default branch that lead to a commit's files, and may be approved on a branch.
func (w *world) mayBeApprovedAt(b *branch, c *commit, q question) (changes []change) {
	for _, a := range b.approvals {
		for _, g := range slices.Compact(slices.Clone(w.grants(b, a))) {
			if g.target == trunk && g.change.leadsTo(c.tree) && w.mayHaveReleased(g.change, a, q, b.approvals, w.mayGive(b, g, q)) {
				changes = append(changes, g.change)
			}
		}
	}
	return changes
}

// mayBeApprovedIn is mayBeApprovedAt for a head that a pull request has had.
func (w *world) mayBeApprovedIn(p *pull, head *commit, q question) []change {
	q.pushed = p.branch.pushes[slices.IndexFunc(p.branch.pushes, func(x push) bool { return x.to == head })].made
	return w.mayBeApprovedAt(p.branch, head, q)
}

// mustStand reports whether an approval was delivered, and nothing at all can be said against it.
func (w *world) mustStand(p *pull, a *approval, g grant) bool {
	if !a.by.approves || a.heard == never || a.dismissal != nil || slices.ContainsFunc(w.grants(p.branch, a), func(other grant) bool { return other != g }) {
		return false
	}
	from := a.undisturbedFrom
	// A comment is refused while the last verdict that the server showed is for another base.
	otherBase := func(c *check) bool { return c.branch == p.branch && c.ofPull && c.base() != g.target }
	if a.method == policy.MethodComment && slices.ContainsFunc(w.checks, otherBase) {
		return false
	}
	if !a.isOnCheck() {
		if a.by.ID == p.author.ID || slices.ContainsFunc(p.branch.pushes, func(x push) bool { return x.by.ID == a.by.ID }) {
			return false
		}
	} else if from = a.check.jobStart; !a.check.ofPull {
		return false // whether it passes to the pull request depends on what the default branch has cleared
	}
	late := func(x withdrawal) bool { return x.made >= from || x.heard >= from && (x.heard != never || x.revokes) }
	elsewhere := func(v view) bool {
		at := v.places[p]
		return !at.open || slices.ContainsFunc(w.regimesOf(a), func(r regime) bool {
			return grant{at.base, r.holds(at.head.changeFor(v.tips[at.base]))} != g || !r.accepts(g.change, a)
		})
	}
	return !slices.ContainsFunc(p.withdrawals, late) && !slices.ContainsFunc(w.viewsDuring(a.undisturbedFrom, w.restAfter(a.heard)), elsewhere)
}
