package model

import "slices"

// clearing is what the oracle knows of the default branch's cleared tip.
type clearing struct {
	// clearable has the tips that may be cleared, and since when. shownCleared has those that a check has called so.
	clearable, shownCleared map[*commit]moment
	// considered is how many views have been looked at for that.
	considered int
}

// considerClearing finds the tips that the last thing done has made clearable. Each follows from such a one by approved changes, under that one's policy.
func (w *world) considerClearing() {
	if w.considered == len(w.views) {
		return
	}
	w.considered = len(w.views)
	last, tips := w.views[len(w.views)-1], w.bases[trunk].pushes
	for to, tip := range tips {
		for from := range to {
			_, done := w.clearable[tip.to]
			if _, may := w.clearable[tips[from].to]; may && !done && w.mayAdvance(tips[from].to, tips[from+1:to+1], last.floor) {
				w.clearable[tip.to] = last.since
			}
		}
	}
}

// mayAdvance reports whether all that some steps of the default branch add up to stood approved when it was merged, or was released there.
func (w *world) mayAdvance(from *commit, steps []push, floor *rules) bool {
	r := regime{w.policies[from.tree[policyFile]], floor}
	content := r.holds(diff(from.tree, steps[len(steps)-1].to.tree))
	var merged []change
	for _, step := range steps {
		q := question{under: r, known: step.made, merged: true, recorded: true}
		for _, p := range step.merged {
			merged = append(merged, w.mayBeApprovedIn(p, p.head, q)...)
		}
		merged = append(merged, w.mayBeReleasedAs(step.group, q)...)
	}
	return content.within(merged) || r.releases(content, w.bases[trunk].approvals, func(a *approval) bool {
		return slices.Contains(a.check.shows, grant{trunk, content}) && slices.ContainsFunc(steps, func(p push) bool { return p.to == a.check.commit })
	})
}

// mayBeCleared reports whether any tip that may be cleared fits.
func (w *world) mayBeCleared(fits func(*commit) bool) bool {
	return slices.ContainsFunc(w.bases[trunk].pushes, func(tip push) bool {
		_, may := w.clearable[tip.to]
		return may && fits(tip.to)
	})
}

// sawCleared takes the server at its word that it has cleared a tip, after which no older policy will do.
func (w *world) sawCleared(tip *commit) {
	if _, known := w.shownCleared[tip]; known {
		return
	}
	if slices.ContainsFunc(w.regimesDuring(w.now(), never), func(r regime) bool { return r.own != w.policies[tip.tree[policyFile]] }) {
		w.counts[policyChange]++
	}
	w.shownCleared[tip] = w.now()
}
