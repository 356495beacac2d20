package detectors

import (
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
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
			c.judgeUses(delta, []reach.Use{{Surface: own, SeenAs: delta.Path, Origin: c.ownRule(delta.Path, own)}})
		}
	}
}

// ownRule returns the rule of a file that is a surface by its path. Of a script in an agent's folder,
// only the setting that names it knows the event.
func (c *comparison) ownRule(path string, own *surface.Surface) surface.Rule {
	rule := own.Rule
	if rule.When != surface.AgentWork {
		return rule
	}
	for _, use := range c.uses(path) {
		if when := use.Origin.When; when == surface.AgentStart || when == surface.AgentTool {
			rule.When = when
			break
		}
	}
	return rule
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
		rule := ruleOf(uses[0])
		if uses[0].Via == nil {
			rule = catalog.OwnerOf(delta.Path, rule)
		}
		f := fileFinding(unreadableRule, delta, "the file "+err.Error()+", so what it makes "+rule.Tool+" do is unknown")
		f.Tool, f.When, f.Via = rule.Tool, string(rule.When), uses[0].Via
		c.addOnce(f)
		return
	}
	for _, change := range sf.Compare(before, after, repository{c}) {
		keys := change.Item().Keys()
		if at := slices.IndexFunc(uses, func(use reach.Use) bool { return use.Covers(keys) }); at >= 0 {
			c.addChange(delta, uses[at], change)
		}
	}
	started := slices.IndexFunc(uses, func(use reach.Use) bool { return !use.Interpreted })
	if sf.Hook && started >= 0 && before != nil && after != nil && delta.Old.Mode != delta.New.Mode {
		c.addModeChange(delta, uses[started])
	}
}

// ruleOf gives a reached file the tool and the occasion of the surface that leads to it.
func ruleOf(use reach.Use) surface.Rule {
	rule := use.Surface.Rule
	if use.Origin.ID != "" {
		rule.Tool, rule.When = use.Origin.Tool, use.Origin.When
	}
	return rule
}

// addChange records one difference in what a surface runs, loads or allows.
func (c *comparison) addChange(delta files.Delta, use reach.Use, change *surface.Change) {
	rule := ruleOf(use)
	if change.When == use.Surface.When {
		change.When = rule.When
	}
	if use.Surface == catalog.Policy {
		change.Notes = append(change.Notes, c.policyFaults(delta)...)
	}
	old, current := change.Values()
	f := newFinding(rule, delta.Path, change.Summary(), modes(delta), change.Address, old, current)
	if change.Item().Node.Kind == tree.Code {
		f = fileFinding(rule, delta, change.Summary())
	}
	f.Hold, f.Severity, f.When = change.Hold, severities[change.Severity], string(change.When)
	f.Line, f.Evidence, f.Via = change.Line, change.Evidence, use.Via
	if action, from, to, ok := catalog.ActionBump(delta.Path, use.Surface, change); ok {
		f.Bump = &Bump{Action: action, From: from, To: to}
	}
	added := len(c.findings)
	if c.add(f); len(c.findings) > added && change.Hold && change.New != nil && c.signals != nil {
		c.signals <- heldChange{added, change}
	}
}

// addModeChange records that a hook gains or loses its executable bit.
func (c *comparison) addModeChange(delta files.Delta, use reach.Use) {
	rule := ruleOf(use)
	summary := "the file is no longer executable, so it may be skipped " + rule.When.Words()
	if delta.New.Mode == files.Executable {
		summary = "the file is made executable, so it runs " + rule.When.Words()
	}
	f := fileFinding(rule, delta, summary, "mode")
	f.Line, f.Evidence, f.Via = 1, fmt.Sprintf("mode %o → %o", delta.Old.Mode, delta.New.Mode), use.Via
	c.add(f)
}
