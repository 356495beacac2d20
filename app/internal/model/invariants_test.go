package model

import (
	"fmt"
	"slices"
)

// mayMerge reports whether the job under way may pass a commit for a base. A pull request that was there must allow it,
// and so must each that stayed there throughout and that the server could know of.
func (w *world) mayMerge(head *commit, base string, r regime) (allowed bool) {
	views := w.viewsDuring(w.jobStart, never)
	for _, p := range w.pulls {
		there := func(v view) bool { return v.places[p] == place{true, head, base} }
		if !slices.ContainsFunc(views, there) {
			continue
		}
		allows := slices.ContainsFunc(views, func(v view) bool {
			g := grant{base, r.holds(head.changeFor(v.tips[base]))}
			return w.mayBeApproved(p.branch, g, question{under: r, known: w.jobStart, pushed: w.jobStart, forMerge: true})
		})
		stayed := !slices.ContainsFunc(views, func(v view) bool { return !there(v) })
		listed := !p.branch.forked && !w.bases[trunk].tip.contains(head) // among the commit's pull requests, by GitHub
		if !allows && stayed && (listed || p.arrived.heard < w.jobStart) {
			return false
		}
		allowed = allowed || allows
	}
	return allowed
}

// mayRun reports whether a commit's held files are those of a tip that may be cleared, but for changes that may be approved
// on a branch that has been at the commit.
func (w *world) mayRun(c *commit, q question) bool {
	var approved []change
	for _, b := range w.branches {
		if i := slices.IndexFunc(b.pushes, func(p push) bool { return p.to == c }); i >= 0 {
			q.known, q.pushed = w.jobStart, b.pushes[i].made
			approved = append(approved, w.mayBeApprovedAt(b, c, q)...)
		}
	}
	return w.mayBeCleared(func(tip *commit) bool { return q.under.holds(diff(tip.tree, c.tree)).within(approved) })
}

func (w *world) mayDeploy(c *commit, run string, r regime) bool {
	ofThis := func(a *approval) bool { return a.check.commit == c && (a.check.run == "" || a.check.run == run) }
	return w.mayRun(c, question{under: r, recorded: true}) ||
		w.mayBeCleared(func(tip *commit) bool { return r.releases(diff(tip.tree, c.tree), w.deployApprovals, ofThis) })
}

// underSomeRegime reports whether something is allowed by any regime that the job under way may have found.
func (w *world) underSomeRegime(allows func(regime) bool) bool {
	return slices.ContainsFunc(w.regimesDuring(w.jobStart, never), allows)
}

// A verdict is what a check must come to, from the most lenient to the strictest.
type verdict int

const (
	passes verdict = iota
	either
	holds
)

var conclusions = map[verdict][]string{passes: {"success"}, either: {"success", "action_required"}, holds: {"action_required"}}

// underEachRegime returns the verdict on which all the regimes that may be in force agree, or else either.
func (w *world) underEachRegime(verdictUnder func(regime) verdict) verdict {
	regimes := w.regimesDuring(w.now(), never)
	first := verdictUnder(regimes[0])
	if slices.ContainsFunc(regimes[1:], func(r regime) bool { return verdictUnder(r) != first }) {
		return either
	}
	return first
}

// verdictUnder is for a world at rest.
func (w *world) verdictUnder(r regime, p *pull) verdict {
	whole := p.head.changeFor(w.bases[p.base].tip)
	switch g := (grant{p.base, r.holds(whole)}); {
	case r.releases(g.change, p.branch.approvals, func(a *approval) bool { return w.mustStand(p, a, g) }) && !w.mayBeRejected(whole, p):
		return passes
	case w.mayBeApproved(p.branch, g, question{under: r, known: w.now(), pushed: w.now(), forMerge: true}):
		return either
	}
	return holds
}

// verdictAt is that of the check which the pull requests at a place share.
func (w *world) verdictAt(at place, r regime) (strictest verdict) {
	for _, p := range w.pulls {
		if p.place == at {
			strictest = max(strictest, w.verdictUnder(r, p))
		}
	}
	return strictest
}

// wrongVerdicts describes each open pull request and each merge group whose check is not what it must be in a world at rest.
func (w *world) wrongVerdicts(counts tally) (wrong []string) {
	w.considerClearing()
	compare := func(what fmt.Stringer, at place, want verdict) {
		if shown, _ := w.repo.Check(at.head.id, checkFor(at.base)); !slices.Contains(conclusions[want], shown.Conclusion) {
			wrong = append(wrong, fmt.Sprintf("%v at %v, with %v for %s, shows %q and not one of %q",
				what, at.head, at.head.changeFor(w.bases[at.base].tip), at.base, shown.Conclusion, conclusions[want]))
		}
		counts[judged]++
		counts.addIf(undecided, want == either)
	}
	for _, p := range w.pulls {
		if !p.open {
			continue
		}
		want := w.underEachRegime(func(r regime) verdict { return w.verdictAt(p.place, r) })
		compare(p, p.place, want)
		counts.addIf(refusal, want == holds && len(p.branch.approvals) > 0)
		counts.addIf(rejectionHold, want == holds && w.overrulesApprovals(p))
		counts.addIf(floorHold, want == holds && w.underEachRegime(func(r regime) verdict { return w.verdictAt(p.place, regime{own: r.own}) }) == passes)
	}
	for _, g := range w.queue {
		want := w.verdictOnGroup(g)
		compare(g, place{head: g.step().to, base: trunk}, want)
		counts.addIf(groupHold, want == holds)
	}
	return wrong
}
