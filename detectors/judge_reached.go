package detectors

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// judgeReached judges the changed files that some surface runs or loads by name.
func (c *comparison) judgeReached() {
	for _, delta := range c.deltas {
		own := c.ownSurfaces(delta.Path)
		// No way of reaching a file can add to a surface in which all but the harmless counts. mise's has tasks that are only notices.
		isWhole := slices.ContainsFunc(own, func(sf *surface.Surface) bool { return sf.Default.Holds() })
		if isWhole && !slices.ContainsFunc(own, catalog.HasIdleTasks) || c.isIdle(delta, own) {
			continue
		}
		for _, uses := range bySurface(c.uses(delta.Path)) {
			if !slices.Contains(own, uses[0].Surface) && (!isWhole || uses[0].Surface == catalog.MiseTasks) {
				c.judgeUses(delta, uses)
			}
		}
	}
	c.holdUnfollowed()
	c.holdNewStops()
}

// holdNewStops holds a change that makes product of a file that runs with power, since later edits to it would pass.
func (c *comparison) holdNewStops() {
	if len(c.graphs) < 2 {
		return
	}
	for file, stop := range c.graphs[0].Stops() {
		if stop.By != "" && c.graphs[1].Imports(file) && !c.graphs[0].Imports(file) && slices.ContainsFunc(c.deltas, func(d files.Delta) bool { return stop.Rests(d.Path) }) {
			f := newFinding(stop.Origin.Rule, stop.By, "makes "+file+" count as the project's own product, so later changes to it would pass, though it runs "+stop.Origin.When.Words(), file)
			f.Via = []string{stop.Origin.Path, file}
			c.add(f)
		}
	}
}

// holdUnfollowed holds the change for each file that is past a limit, since it may run any other.
// One that the change itself touches is held where it is judged.
func (c *comparison) holdUnfollowed() {
	isChanged := map[string]bool{}
	for _, graph := range c.graphs {
		for _, file := range graph.Unfollowed {
			if len(isChanged) == 0 {
				for _, delta := range c.deltas {
					isChanged[delta.Path] = true
				}
			}
			if !isChanged[file.Path] {
				isChanged[file.Path] = true
				c.add(newFinding(unreadableRule, file.Path, "the file "+file.Err.Error()+", so it may run any file that is changed", c.head.Root))
			}
		}
	}
}

// bySurface groups the uses that read a file as the same surface, and keeps their order.
func bySurface(uses []reach.Use) [][]reach.Use {
	var groups [][]reach.Use
	for _, use := range uses {
		if at := slices.IndexFunc(groups, func(group []reach.Use) bool { return group[0].Surface == use.Surface }); at >= 0 {
			groups[at] = append(groups[at], use)
		} else {
			groups = append(groups, []reach.Use{use})
		}
	}
	return groups
}

// graphsInForce returns the graph of the head, and that of the target if it may reach more.
func (c *comparison) graphsInForce() []*reach.Graph {
	if c.graphs == nil {
		c.cache.Share(c.base, c.head, c.deltas)
		c.graphs = []*reach.Graph{c.graphOf(c.head)}
		c.cache.Share(c.base, c.head, c.deltas)
		if !c.targetReachesNoMore() {
			c.graphs = append(c.graphs, c.graphOf(c.target))
		}
		c.saveOutlines()
	}
	return c.graphs
}

func (s *scan) graphOf(t *files.Tree) *reach.Graph { return s.cache.Graph(t, s.shelf.store != nil) }

// uses returns the ways in which the head or the target reaches a path.
func (c *comparison) uses(path string) []reach.Use {
	if surfaces, isKnown := c.reachedAs(path); isKnown && len(surfaces) == 0 {
		return nil
	}
	var uses []reach.Use
	for _, graph := range c.graphsInForce() {
		uses = append(uses, graph.Uses(c.session.Budget, path)...)
	}
	return uses
}

// targetReachesNoMore spares most scans a second walk: where the target differs from the head
// only by new or edited files that no walk opens, both lead to the same.
func (c *comparison) targetReachesNoMore() bool {
	return c.target.Root == c.base.Root && !slices.ContainsFunc(c.deltas, func(delta files.Delta) bool {
		if !delta.New.IsFile() || c.graphs[0].HasRead(delta.New) {
			return true
		}
		if delta.Old.Exists() {
			return !delta.Old.IsFile()
		}
		return len(c.graphs[0].Uses(c.session.Budget, delta.Path)) > 0 || c.graphs[0].StopsRestOn(delta.Path) ||
			slices.ContainsFunc(catalog.Match(delta.Path), func(sf *surface.Surface) bool { return reach.LeadsFurther(sf, delta.Path) })
	})
}
