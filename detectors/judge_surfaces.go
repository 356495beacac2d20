package detectors

import (
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// judgeSurfaces judges the changed files that a known tool acts on because of their path.
func (c *comparison) judgeSurfaces() {
	var changed []reach.Located
	for _, delta := range c.deltas {
		changed = append(changed, reach.Located{Path: delta.Path, Entry: delta.New, Surfaces: c.ownSurfaces(delta.Path)})
	}
	c.cache.Prepare(c.head, changed)
	for i, delta := range c.deltas {
		for _, own := range changed[i].Surfaces {
			c.judgeUses(delta, []reach.Use{{Surface: own, SeenAs: delta.Path}})
		}
	}
}

// ownSurfaces returns the surfaces that a file is by its path.
func (c *comparison) ownSurfaces(path string) []*surface.Surface {
	return slices.DeleteFunc(catalog.Match(path), func(own *surface.Surface) bool {
		neighbour := files.Join(files.Dir(path), own.Beside)
		return own.Beside != "" && !c.head.Has(neighbour) && !c.target.Has(neighbour)
	})
}

// judgeUses compares what two versions of a file mean as one surface, in the parts that the uses cover.
func (c *comparison) judgeUses(delta files.Delta, uses []reach.Use) {
	sf, seenAs := uses[0].Surface, uses[0].SeenAs
	var before, after *surface.Item
	var oldErr, err error
	if delta.Old.IsFile() {
		before, oldErr = c.cache.Read(c.base, sf, seenAs, delta.Old)
	}
	if delta.New.IsFile() {
		after, err = c.cache.Read(c.head, sf, seenAs, delta.New)
	}
	// An old version that does not parse is as good as none, unless nothing takes its place.
	if err == nil && (errors.Is(oldErr, ErrNotVisible) || !delta.New.IsFile() && sf.Default != surface.Harmless) {
		err = oldErr
	}
	if err != nil {
		all, _ := c.firstRoute(delta.Path, uses, func(use reach.Use) (reach.Routes, bool) { return use.Covering(nil) })
		if all.via == nil {
			all.Rule = catalog.OwnerOf(delta.Path, all.Rule)
		}
		f := fileFinding(unreadableRule, delta, "the file "+err.Error()+", so what it makes "+all.Tool+" do is unknown")
		f.Tool, f.When, f.Via = all.Tool, string(all.When), all.via
		c.addOnce(f)
		return
	}
	for _, change := range sf.Compare(before, after, repository{c}) {
		keys := change.Item().Keys()
		if by, ok := c.firstRoute(delta.Path, uses, func(use reach.Use) (reach.Routes, bool) { return use.Covering(keys) }); ok {
			c.addChange(delta, sf, by, change)
		}
	}
	if sf.Hook && before != nil && after != nil && delta.Old.Mode != delta.New.Mode {
		if by, ok := c.firstRoute(delta.Path, uses, reach.Use.Starting); ok {
			c.addModeChange(delta, by)
		}
	}
}

// A route is how a tool comes to act on a file: the file's rule, with the tool and the occasion
// of the surface that leads to it. via is nil for a file that is a surface by its path.
type route struct {
	surface.Rule
	via []string
}

// firstRoute returns the shortest route of the first use that has any.
func (c *comparison) firstRoute(path string, uses []reach.Use, routesOf func(reach.Use) (reach.Routes, bool)) (route, bool) {
	by := route{Rule: uses[0].Surface.Rule}
	for _, use := range uses {
		routes, ok := routesOf(use)
		if !ok && c.session.Spend(limit.Steps, 1) {
			continue
		}
		if origin, via := routes.Shortest(); origin != nil {
			by.Tool, by.When, by.via = origin.Tool, origin.When, via
		} else if by.When == surface.AgentWork {
			by.When = c.agentEvent(path)
		}
		return by, ok
	}
	return by, false
}

// agentEvent returns when a script in an agent's folder runs, which only the setting that names it knows.
func (c *comparison) agentEvent(path string) surface.When {
	for _, use := range c.uses(path) {
		routes, _ := use.Covering(nil)
		for origin := range routes.Origins() {
			if origin.When == surface.AgentStart || origin.When == surface.AgentTool {
				return origin.When
			}
		}
	}
	return surface.AgentWork
}

// addChange records one difference in what a surface runs, loads or allows.
func (c *comparison) addChange(delta files.Delta, sf *surface.Surface, by route, change *surface.Change) {
	rule := by.Rule
	if change.When == sf.When {
		change.When = rule.When
	}
	if sf == catalog.Policy {
		change.Notes = append(change.Notes, c.policyFaults(delta)...)
	}
	old, current := change.Values()
	f := newFinding(rule, delta.Path, change.Summary(), modes(delta), change.Address, old, current)
	if change.Item().Node.Kind == tree.Code {
		f = fileFinding(rule, delta, change.Summary())
	}
	f.Hold, f.Severity, f.When = change.Hold, severities[change.Severity], string(change.When)
	f.Line, f.Evidence, f.Via = change.Line, change.Evidence, by.via
	if action, from, to, ok := catalog.ActionBump(delta.Path, sf, change); ok {
		f.Bump = &Bump{Action: action, From: from, To: to}
	}
	added := len(c.findings)
	if c.add(f); len(c.findings) > added && change.Hold && change.New != nil && c.signals != nil {
		c.signals <- heldChange{added, change}
	}
}

// addModeChange records that a hook gains or loses its executable bit.
func (c *comparison) addModeChange(delta files.Delta, by route) {
	rule := by.Rule
	summary := "the file is no longer executable, so it may be skipped " + rule.When.Words()
	if delta.New.Mode == files.Executable {
		summary = "the file is made executable, so it runs " + rule.When.Words()
	}
	f := fileFinding(rule, delta, summary, "mode")
	f.Line, f.Evidence, f.Via = 1, fmt.Sprintf("mode %o → %o", delta.Old.Mode, delta.New.Mode), by.via
	c.add(f)
}
