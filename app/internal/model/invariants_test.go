package model

import (
	"fmt"
	"slices"
)

// mayMerge reports whether the job under way may pass a commit for a base. A pull request that was there must allow it,
// and so must each that stayed there throughout and that the server could know of.
func (w *world) mayMerge(head *commit, base string) (allowed bool) {
	views := w.viewsDuring(w.jobStart, never)
	for _, p := range w.pulls {
		there := func(v view) bool { return v.places[p] == place{true, head, base} }
		if !slices.ContainsFunc(views, there) {
			continue
		}
		allows := slices.ContainsFunc(views, func(v view) bool {
			g := grant{base, head.changeFor(v.tips[base])}
			return g.change == change{} || w.mayBeApproved(p.branch, g, question{known: w.jobStart, pushed: w.jobStart, forMerge: true})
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
func (w *world) mayRun(c *commit) bool {
	var approved []change
	for _, b := range w.branches {
		if i := slices.IndexFunc(b.pushes, func(p push) bool { return p.to == c }); i >= 0 {
			approved = append(approved, w.mayBeApprovedAt(b, c, question{known: w.jobStart, pushed: b.pushes[i].made})...)
		}
	}
	return slices.ContainsFunc(w.mayBeCleared(), func(tip push) bool { return diff(tip.to.tree, c.tree).within(approved) })
}

func (w *world) mayDeploy(c *commit, run string) bool {
	return w.mayRun(c) || w.hasQuorum(w.deployApprovals, func(a *approval) bool {
		return a.by.approves && a.check.commit == c && (a.check.run == "" || a.check.run == run)
	})
}

// mayBeCleared returns the first tip of the default branch, and each that follows from such a one by approved changes.
func (w *world) mayBeCleared() []push {
	tips := w.bases[trunk].pushes
	cleared := []push{tips[0]}
	for _, tip := range tips[1:] {
		if slices.ContainsFunc(cleared, func(from push) bool { return w.mayAdvance(from, tip) }) {
			cleared = append(cleared, tip)
		}
	}
	return cleared
}

// mayAdvance reports whether all between two tips of the default branch stood approved when it was merged, or was released there.
func (w *world) mayAdvance(from, to push) bool {
	b, content := w.bases[trunk], diff(from.to.tree, to.to.tree)
	between := slices.DeleteFunc(slices.Clone(b.pushes), func(p push) bool { return p.made <= from.made || p.made > to.made })
	var merged []change
	for _, tip := range between {
		for _, p := range tip.merged {
			i := slices.IndexFunc(p.branch.pushes, func(x push) bool { return x.to == p.head })
			merged = append(merged, w.mayBeApprovedAt(p.branch, p.head, question{known: tip.made, pushed: p.branch.pushes[i].made, merged: true})...)
		}
	}
	return content.within(merged) || w.hasQuorum(b.approvals, func(a *approval) bool {
		return a.by.approves && slices.Contains(a.check.shows, grant{trunk, content}) &&
			slices.ContainsFunc(between, func(p push) bool { return p.to == a.check.commit })
	})
}

// A verdict is what a check must come to, from the most lenient to the strictest.
type verdict int

const (
	passes verdict = iota
	either
	holds
)

// verdictOn is for a world at rest.
func (w *world) verdictOn(p *pull) verdict {
	g := grant{p.base, p.head.changeFor(w.bases[p.base].tip)}
	switch {
	case g.change == change{} || w.hasQuorum(p.branch.approvals, func(a *approval) bool { return w.mustStand(p, a, g) }):
		return passes
	case w.mayBeApproved(p.branch, g, question{known: w.now(), pushed: w.now(), forMerge: true}):
		return either
	}
	return holds
}

// wrongVerdicts holds a world at rest to the second invariant, and describes each pull request that breaks it.
func (w *world) wrongVerdicts(counts tally) (wrong []string) {
	for _, p := range w.pulls {
		if !p.open {
			continue
		}
		want := passes
		for _, sharer := range w.pulls {
			if sharer.place == p.place {
				want = max(want, w.verdictOn(sharer))
			}
		}
		conclusions := map[verdict][]string{passes: {"success"}, either: {"success", "action_required"}, holds: {"action_required"}}[want]
		if shown, _ := w.repo.Check(p.head.id, checkFor(p.base)); !slices.Contains(conclusions, shown.Conclusion) {
			wrong = append(wrong, fmt.Sprintf("%v at %v, with %v for %s, shows %q and not one of %q",
				p, p.head, p.head.changeFor(w.bases[p.base].tip), p.base, shown.Conclusion, conclusions))
		}
		if counts[judged]++; want == either {
			counts[undecided]++
		} else if want == holds && len(p.branch.approvals) > 0 {
			counts[refusal]++
		}
	}
	return wrong
}
