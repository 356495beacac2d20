package detectors

import (
	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// workflowsOf returns the model of a tree's workflows, which is built on first use.
func (c *comparison) workflowsOf(t *files.Tree) *actions.Model {
	if c.models[t.Root] == nil {
		c.models[t.Root] = c.cache.Workflows(t, c.fetchers)
	}
	return c.models[t.Root]
}

// fetchers yields the file and the job of each route to a script that may download artifacts.
func (c *comparison) fetchers(yield func(string, string) bool) {
	// The graphs of the head and the target stand in for that of the base.
	for i, graph := range c.graphsInForce() {
		t := []*files.Tree{c.head, c.target}[i]
		for path, entry := range graph.Scripts() {
			if !c.cache.Mentions(t, path, entry, actions.MayFetchArtifacts) {
				continue
			}
			for _, use := range graph.Uses(c.session.Budget, path) {
				routes, _ := use.Covering(nil)
				for origin := range routes.Origins(c.session.Budget) {
					if !yield(origin.Path, origin.Job) {
						return
					}
				}
			}
		}
	}
}

// assessWorkflows finds the gains that take all the workflows of both trees to see.
func (c *comparison) assessWorkflows(first int) {
	changes := map[string][]*surface.Change{}
	for _, d := range c.findings[first:] {
		if d.changes != nil {
			changes[d.Path] = append(changes[d.Path], d.changes...)
		}
	}
	if len(changes) > 0 && c.session.Err() == nil {
		actions.Compare(c.workflowsOf(c.base), c.workflowsOf(c.head)).Assess(changes)
	}
	for i := range c.findings[first:] {
		c.findings[first+i].settle()
	}
}
