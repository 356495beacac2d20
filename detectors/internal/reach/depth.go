package reach

import (
	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A depth is how far a route is followed. To follow everything would hold all source, so its origin's power decides.
type depth uint8

const (
	// intoCommands follows shell and task runners, as from a contained job.
	intoCommands depth = iota
	// intoCode also follows imports, child processes and copies, as from a privileged job.
	intoCode
	// intoTools also follows what a started tool loads by itself, as from a workstation, or a job that is seen to have something at stake.
	intoTools
)

type deferred struct {
	needs  depth
	follow func()
}

// deeper calls follow once some route to a trail is as deep as it needs: now, later or never.
// So follow may use no *command.Call, but only what has been taken from one.
func (w *walker) deeper(from trail, needs depth, follow func()) {
	if from.depth >= needs {
		follow()
	} else if w.tree.Spend(limit.GraphNodes, 1) {
		w.waiting[from.node] = append(w.waiting[from.node], deferred{needs, follow})
	}
}

// deepen raises the depth of a node, and of all that it leads to.
func (w *walker) deepen(start *node, to depth) {
	for pending := []*node{start}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if n.depth >= to {
			continue
		}
		n.depth, pending = to, append(pending, n.next...)
		waiting := w.waiting[n]
		delete(w.waiting, n)
		for _, d := range waiting {
			if d.needs <= to {
				w.queue = append(w.queue, d.follow)
			} else {
				w.waiting[n] = append(w.waiting[n], d)
			}
		}
	}
}

func (w *walker) depthOf(origin Origin) depth {
	switch {
	case origin.When.Power() == surface.Workstation || origin.When == surface.Deploy:
		return intoTools
	case origin.ID != catalog.Workflow.ID && origin.ID != catalog.LocalAction.ID:
		return intoCode
	}
	if w.workflows == nil {
		w.workflows = w.cache.Workflows(w.tree, func(func(string, string) bool) {})
	}
	switch standing, isKnown := w.workflows.Standing(origin.Path, origin.Job); {
	case standing.AtStake:
		return intoTools
	case isKnown && standing.Power == surface.Contained:
		return intoCommands
	}
	return intoCode
}
