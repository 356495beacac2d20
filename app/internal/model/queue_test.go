package model

import (
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

// A group is a pull request in the default branch's merge queue, or one that has been.
type group struct {
	*githubtest.MergeGroup
	*news
	pull *pull
	// line is how the default branch gets to the group: its own steps so far, those of the groups ahead, and this one's.
	line []push
	// approvals are presses of the group's own button.
	approvals []*approval
}

func (g *group) step() push { return g.line[len(g.line)-1] }

func (g *group) String() string { return fmt.Sprint("the group of ", g.pull) }

// enqueue mostly waits for a success, as merge does.
func (w *world) enqueue() bool {
	if !w.setting.queue {
		return false
	}
	line := w.bases[trunk].pushes
	if len(w.queue) > 0 {
		line = w.queue[len(w.queue)-1].line
	}
	m, ok := w.chooseMerger(line[len(line)-1].to, func(p *pull) bool { return w.placeInQueue(p) < 0 })
	if !ok {
		return false
	}
	w.catchUp()
	g, by := &group{pull: m.pull}, oneOf(w, w.maintainers...)
	var sent githubtest.Deliveries
	g.MergeGroup, sent = m.pull.Enqueue(by.User, m.method)
	head := w.record(g.Head, m.tree, m.parents...)
	g.line = append(slices.Clone(line), push{by: person{name: "the queue"}, to: head, merged: []*pull{m.pull}, group: g})
	w.groups, w.queue = append(w.groups, g), append(w.queue, g)
	g.news = w.did(sent, webhook.EventMergeGroup, "%v queues %v as %v (on %v, files %v)", by, m.pull, head, head.parents, head.tree)
	return true
}

func (w *world) placeInQueue(p *pull) int {
	return slices.IndexFunc(w.queue, func(g *group) bool { return g.pull == p })
}

// mergeGroups merges a group and those ahead of it. It mostly waits for that group's success alone, as a queue may be set to.
func (w *world) mergeGroups() bool {
	bypasses := w.chance(15)
	last, ok := pick(w, w.queue, func(g *group) bool {
		shown, _ := w.repo.Check(g.Head, checkFor(trunk))
		return bypasses || shown.Passes()
	})
	if !ok {
		return false
	}
	var steps []push
	for _, g := range w.queue[:slices.Index(w.queue, last)+1] {
		steps = append(steps, g.step())
	}
	w.queue = w.queue[len(steps):]
	w.counts[groupMerge] += len(steps)
	w.mayLag(w.bases[trunk])
	w.moveTrunk(last.Merge(), steps...)
	return true
}

func (w *world) dequeue() bool {
	if len(w.queue) == 0 {
		return false
	}
	w.cutQueue(w.random.IntN(len(w.queue)))
	return true
}

// cutQueue takes the groups from a place on out of the queue, if there is such a place. GitHub does so before what they were built on changes.
func (w *world) cutQueue(place int) {
	if place >= 0 && place < len(w.queue) {
		g := w.queue[place]
		w.queue = w.queue[:place]
		w.did(g.Dequeue(), webhook.EventMergeGroup, "%v leaves the queue, with those behind it", g)
	}
}

// startsDuring returns what a group can have been compared with since some moment.
func (w *world) startsDuring(g *group, since moment) (starts []*commit) {
	for _, v := range w.viewsDuring(since, never) {
		starts = append(starts, g.step().to.mergeBases(v.tips[trunk], w.commits)...)
	}
	return slices.Compact(starts)
}

// mayPassGroup reports whether a group may succeed, for all that the server had to know at some moment.
func (w *world) mayPassGroup(g *group, since moment, r regime, recorded bool) bool {
	return slices.ContainsFunc(w.startsDuring(g, since), func(start *commit) bool {
		content := r.holds(diff(start.tree, g.step().to.tree))
		ahead := slices.DeleteFunc(slices.Clone(g.line), func(step push) bool { return start.contains(step.to) })
		isReleased := r.releases(content, g.approvals, func(a *approval) bool { return slices.Contains(a.check.shows, grant{trunk, content}) })
		return (isReleased || w.mayCover(start, ahead, question{under: r, known: since, recorded: recorded})) && !w.isRejected(content, nil, since)
	})
}

// mayCover reports whether the steps from a commit to a group fall into stretches that each bring only what was approved in them.
func (w *world) mayCover(from *commit, steps []push, q question) bool {
	var approved []change
	for i, step := range steps {
		last := i == len(steps)-1
		for _, p := range w.mayBeTakenFor(step, q.known) {
			for _, v := range w.viewsDuring(q.known, never) {
				if at := v.places[p]; at.base == trunk {
					approved = append(approved, w.mayBeApprovedIn(p, at.head, q)...)
				}
			}
		}
		if !last {
			approved = append(approved, w.mayBeReleasedAs(step.group, q)...)
		}
		if q.under.holds(diff(from.tree, step.to.tree)).within(approved) && (last || w.mayCover(step.to, steps[i+1:], q)) {
			return true
		}
	}
	return false
}

// mayBeTakenFor returns the pull requests that a step merges. Until the server has been told which that is, it can only go by the commit that is merged.
func (w *world) mayBeTakenFor(step push, known moment) []*pull {
	if g := step.group; len(step.to.parents) < 2 || slices.Contains(w.queue, g) && g.heard < known {
		return step.merged
	}
	return slices.DeleteFunc(slices.Clone(w.pulls), func(p *pull) bool {
		return !slices.ContainsFunc(p.branch.pushes, func(x push) bool { return x.to == step.to.parents[1] })
	})
}

// mayBeReleasedAs returns the changes that may have been approved by the button of a group, which may be nil.
func (w *world) mayBeReleasedAs(g *group, q question) (changes []change) {
	if g == nil {
		return nil
	}
	for _, a := range g.approvals {
		for _, shown := range a.check.shows {
			if w.mayHaveReleased(shown.change, a, q, g.approvals, func(other *approval) bool { return slices.Contains(other.check.shows, shown) }) {
				changes = append(changes, shown.change)
			}
		}
	}
	return changes
}

// verdictOnGroup is for a world at rest.
func (w *world) verdictOnGroup(g *group) verdict {
	tip := w.bases[trunk].tip
	return w.underEachRegime(func(r regime) verdict {
		if !w.mayPassGroup(g, w.now(), r, false) {
			return holds
		} else if len(w.rejections) > 0 {
			return either
		}
		undisturbed := func(a *approval) bool {
			moved := slices.ContainsFunc(w.viewsDuring(a.check.jobStart, never), func(v view) bool { return v.tips[trunk] != tip })
			return a.heard != never && !moved && slices.Equal(w.regimesDuring(a.check.jobStart, never), []regime{r})
		}
		uncovered := func(ahead *group) bool {
			head, p := ahead.step().to, ahead.pull
			var approved []change
			if w.verdictUnder(r, p) == passes {
				approved = append(approved, p.head.changeFor(tip))
			}
			return !r.holds(diff(head.parents[0].tree, head.tree)).within(approved)
		}
		if r.releases(diff(tip.tree, g.step().to.tree), g.approvals, undisturbed) || !slices.ContainsFunc(w.queue[:slices.Index(w.queue, g)+1], uncovered) {
			return passes
		}
		return either
	})
}
