package model

import (
	"slices"

	"github.com/holdgate/holdgate/webhook"
)

// A rejection is a no from someone who may approve: by the button of a check, or else by a comment.
type rejection struct {
	*news
	by    person
	check *check
	// pull is nil for the check of a branch, a merge group or a deploy.
	pull *pull
	// undisturbedFrom is as for an approval.
	undisturbedFrom moment
}

func (w *world) pressReject() bool {
	c, ok := w.heldCheck(func(c *check) bool { return w.setting.rejections && c.Offers("reject") })
	if ok {
		r := &rejection{by: w.approver(c.branch), check: c}
		if c.ofPull {
			r.pull = c.branch.pull
		}
		w.rejected(r, w.did(w.repo.Press(r.by.User, c.CheckRun, "reject"), webhook.EventCheckRun, "%v presses Reject on %v", r.by, c))
	}
	return ok
}

func (w *world) commentReject() bool {
	p, ok := w.commandable()
	if ok = ok && w.setting.rejections; ok {
		r := &rejection{by: w.approver(p.branch), pull: p}
		_, sent := p.Comment(r.by.User, "/holdgate reject not this")
		w.rejected(r, w.did(sent, webhook.EventIssueComment, "%v rejects %v", r.by, p))
	}
	return ok
}

func (w *world) rejected(r *rejection, n *news) {
	if r.news, r.undisturbedFrom = n, min(n.made, w.earliestStart()); r.by.approves {
		w.rejections = append(w.rejections, r)
	}
}

// changesOf returns what a rejection can be taken to be of. For a comment, a closed pull request has no change.
func (w *world) changesOf(r *rejection) (changes []change) {
	if r.check != nil {
		for _, shown := range r.check.shows {
			changes = append(changes, shown.change)
		}
		return changes
	}
	for _, v := range w.viewsDuring(r.undisturbedFrom, w.restAfter(r.heard)) {
		for _, under := range w.regimesDuring(r.undisturbedFrom, w.restAfter(r.heard)) {
			var held change
			if at := v.places[r.pull]; at.open {
				held = under.holds(at.head.changeFor(v.tips[at.base]))
			}
			changes = append(changes, held)
		}
	}
	return changes
}

// isRejected reports whether a change must stay held in a pull request or, for nil, in a merge group, by what the server knew at some moment.
// A rejection binds its own pull request once it is heard, and all else once it has been worked on.
func (w *world) isRejected(c change, in *pull, known moment) bool {
	return c != change{} && slices.ContainsFunc(w.rejections, func(r *rejection) bool {
		binds := r.heard < known && (in != nil && in == r.pull || w.restAfter(r.heard) < known)
		// A press has no time of its own, so any approval since its check appeared may be a later one.
		since := r.made
		if r.check != nil {
			since = r.check.jobStart
		}
		mayBeLifted := slices.ContainsFunc(w.approvals, func(a *approval) bool { return a.by.ID == r.by.ID && a.made > since })
		return binds && !mayBeLifted && w.alwaysListed(r.by) && slices.Equal(slices.Compact(w.changesOf(r)), []change{c})
	})
}

// mayBeRejected reports whether any rejection may bear on a pull request's whole change: by sharing an edit with it, or being of an earlier version.
func (w *world) mayBeRejected(c change, p *pull) bool {
	return c != change{} && slices.ContainsFunc(w.rejections, func(r *rejection) bool {
		wasShown := func(shown *check) bool {
			return r.check == nil && shown.branch == r.pull.branch && slices.ContainsFunc(shown.shows, func(g grant) bool { return c.sharesAnEdit(g.change) })
		}
		isOnBranch := r.pull == p || r.check != nil && r.check.branch == p.branch
		return isOnBranch || slices.ContainsFunc(w.changesOf(r), c.sharesAnEdit) || slices.ContainsFunc(w.checks, wasShown)
	})
}

// overrulesApprovals reports whether a rejection is all that holds a pull request in a world at rest.
func (w *world) overrulesApprovals(p *pull) bool {
	r := w.regimesDuring(w.now(), never)[0]
	g := grant{p.base, r.holds(p.head.changeFor(w.bases[p.base].tip))}
	return w.isRejected(g.change, p, w.now()) && r.releases(g.change, p.branch.approvals, w.mayGive(p.branch, g, question{under: r, known: w.now(), pushed: w.now(), forMerge: true}))
}
