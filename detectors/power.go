package detectors

import (
	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A route is how a tool comes to act on a file: the file's rule, with the tool, the occasion and the
// power of the strongest surface that leads to it. via is nil for a file that is a surface by its path.
type route struct {
	surface.Rule
	actions.Standing
	via  []string
	rank int
}

// routesOf picks, of all the routes of a use, those that bear on a change.
type routesOf func(reach.Use) (reach.Routes, bool)

func toAnyPart(use reach.Use) (reach.Routes, bool) { return use.Covering(nil) }

// strongestRoute reports whether any of the uses bears on a change. If the file is a surface by its path, own is what runs there.
func (c *comparison) strongestRoute(path string, uses []reach.Use, pick routesOf, own ...reach.Origin) (route, bool) {
	sf := uses[0].Surface
	by := route{Rule: sf.Rule, rank: -1}
	if !c.strengthen(&by, uses, pick) {
		return by, false
	}
	var others []reach.Use
	if by.via == nil {
		if by.When == surface.AgentWork {
			by.When = c.agentEvent(path)
		}
		for _, origin := range own {
			if rank := c.rank(&origin); rank > by.rank {
				by.Standing, by.rank = c.standing(&origin), rank
			}
		}
		// Only GitHub runs a workflow, but anything may also run a script or use an action.
		mayRunEarlier := by.Power == surface.Workstation && !by.When.OnOpen() && (sf.Format == tree.Script || sf.Format == tree.Shell)
		if pick = toAnyPart; sf == catalog.Workflow || !mayRunEarlier && by.Power != surface.Contained && (by.Power != surface.Privileged || !sf.Hook) {
			return by, true
		}
		others = c.uses(path)
	}
	if c.base.Root != c.target.Root && by.Power != surface.Workstation {
		others = append(others, c.graphOf(c.base).Uses(c.session.Budget, path)...)
	}
	c.strengthen(&by, others, pick)
	return by, true
}

// strengthen replaces a route by any stronger one of the uses, and reports whether one of them bears on the change.
func (c *comparison) strengthen(by *route, uses []reach.Use, pick routesOf) (bears bool) {
	for i, use := range uses {
		if i > 0 && !c.session.Spend(limit.Steps, 1) {
			break
		}
		routes, ok := pick(use)
		bears = bears || ok
		if best, isReached := c.ranking.Strongest(routes); isReached && best.Rank > by.rank {
			by.Tool, by.When, by.Standing, by.via, by.rank = best.Tool, best.When, c.standing(best.Origin), best.Chain, best.Rank
		}
	}
	return bears
}

// agentEvent returns when a script in an agent's folder runs, which only the setting that names it knows.
func (c *comparison) agentEvent(path string) surface.When {
	for _, use := range c.uses(path) {
		routes, _ := use.Covering(nil)
		for origin := range routes.Origins(c.session.Budget) {
			if origin.When == surface.AgentStart || origin.When == surface.AgentTool {
				return origin.When
			}
		}
	}
	return surface.AgentWork
}

// rank orders origins by power, then by whether a secret or a write permission is seen, then by how early they run.
func (c *comparison) rank(origin *reach.Origin) int {
	standing := c.standing(origin)
	rank := 8*standing.Power.Rank() + origin.When.Earliness()
	if standing.AtStake {
		rank += 4
	}
	return rank
}

// standing returns the most that an origin runs with, in the base, the target's tip and the head.
func (c *comparison) standing(origin *reach.Origin) actions.Standing {
	if origin.ID != catalog.Workflow.ID && origin.ID != catalog.LocalAction.ID {
		return actions.Standing{Power: origin.When.Power()}
	}
	most := actions.Standing{Power: surface.Privileged, With: []surface.Access{{Kind: surface.Unproven, Name: origin.Path}}}
	for _, t := range []*files.Tree{c.head, c.base, c.target} {
		if standing, ok := c.workflowsOf(t).Standing(origin.Path, origin.Job); ok {
			if most = standing; most.Power != surface.Contained {
				break
			}
		} else if origin.ID == catalog.LocalAction.ID && t.Has(origin.Path) {
			// No job of this tree uses it, so one elsewhere may.
			return actions.Standing{Power: surface.Privileged, With: []surface.Access{{Kind: surface.Unproven, Name: origin.Path}}}
		}
	}
	return most
}

// take gives a finding the tool, the chain and the power of a route.
func (d *draft) take(by route) {
	d.Tool, d.Via, d.Power = by.Tool, by.via, Power(by.Power)
	for _, access := range by.With[:min(len(by.With), limit.Reasons.Max)] {
		d.PowerFrom = append(d.PowerFrom, Access{string(access.Kind), access.Name})
	}
}
