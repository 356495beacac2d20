package detectors

import (
	"errors"
	"fmt"
	"path"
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
		if c.session.Err() != nil {
			return
		}
		changed = append(changed, reach.Located{Path: delta.Path, Entry: delta.New, Surfaces: c.ownSurfaces(delta.Path)})
	}
	for i, delta := range c.deltas {
		for _, own := range changed[i].Surfaces {
			c.cache.Expect(c.base, own, delta.Path, delta.Old)
		}
	}
	c.cache.Prepare(c.head, changed)
	for i, delta := range c.deltas {
		for _, own := range changed[i].Surfaces {
			if c.session.Err() == nil {
				c.judgeUses(delta, []reach.Use{{Surface: own, SeenAs: delta.Path}})
			}
		}
	}
}

// ownSurfaces returns the surfaces that a file is by its path.
func (c *comparison) ownSurfaces(path string) []*surface.Surface {
	return slices.DeleteFunc(catalog.Match(path), func(own *surface.Surface) bool {
		if own == catalog.Tailwind {
			return slices.ContainsFunc(c.uses(path), func(use reach.Use) bool { return use.Surface == catalog.Script })
		}
		neighbour := files.Join(files.Dir(path), own.Beside)
		return own.Beside != "" && !c.head.Has(neighbour) && !c.target.Has(neighbour)
	})
}

// judgeUses compares what two versions of a file mean as one surface, in the parts that the uses cover.
func (c *comparison) judgeUses(delta files.Delta, uses []reach.Use) {
	sf, seenAs := uses[0].Surface, uses[0].SeenAs
	other, isRenamed := c.otherName(delta)
	// A workflow is compared with what it was under its old name.
	old, keepsMeaning := delta, isRenamed && sf == catalog.Workflow && c.isOwn(delta.Path, sf) && c.isOwn(other.Path, sf)
	if keepsMeaning && delta.New.Exists() {
		old = other
	}
	var before, after *surface.Item
	var oldErr, err error
	if old.Old.IsFile() {
		before, oldErr = c.cache.Read(c.base, sf, seenAs, old.Old)
	}
	if delta.New.IsFile() {
		after, err = c.cache.Read(c.head, sf, seenAs, delta.New)
	}
	// An old version that does not parse is as good as none, unless nothing takes its place.
	if err == nil && (errors.Is(oldErr, ErrNotVisible) || !delta.New.IsFile() && sf.Default != surface.Harmless) {
		err = oldErr
	}
	if err != nil {
		c.holdUnreadable(delta, uses, err)
		return
	}
	if c.runsAlike(sf, seenAs, delta, before, after) {
		before = after
	}
	whole := reach.Origin{Rule: sf.Rule, Path: delta.Path}
	if keepsMeaning {
		by, _ := c.strongestRoute(delta.Path, uses, toAnyPart, whole)
		d := renaming(by, delta, other)
		if after != nil {
			// It stands for what the new name alone brings about.
			d.changes = []*surface.Change{{Old: after, New: after, Relocation: surface.Renamed}}
		}
		if c.add(d); after == nil {
			return
		}
	}
	drafts := c.draftChanges(delta, old, uses, before, after)
	if isRenamed && !keepsMeaning && delta.Old.ID+delta.New.ID == other.Old.ID+other.New.ID {
		drafts = c.asOneRenaming(drafts, delta, other, sf)
	}
	for _, d := range drafts {
		c.addChanges(d, sf)
	}
	if sf.Hook && before != nil && after != nil && delta.Old.Mode != delta.New.Mode {
		if by, ok := c.strongestRoute(delta.Path, uses, reach.Use.Starting, whole); ok {
			c.addModeChange(delta, by)
		}
	}
}

// runsAlike reports whether two versions of a script, which differ in meaning as ids have it, still run the same.
func (c *comparison) runsAlike(sf *surface.Surface, seenAs string, delta files.Delta, before, after *surface.Item) bool {
	name := files.Fold(seenAs)
	if sf.Format != tree.Script || sf.Prepare != nil || before == nil || after == nil || before.Node.Text == after.Node.Text ||
		max(len(before.Node.Text), len(after.Node.Text)) > limit.AlikeScript.Max || path.Ext(name) == ".tmpl" {
		return false
	}
	old, oldErr := c.base.Read(delta.Path, delta.Old, int64(limit.SurfaceSize.Max))
	current, err := c.head.Read(delta.Path, delta.New, int64(limit.SurfaceSize.Max))
	return oldErr == nil && err == nil && tree.Alike(name, old, current)
}

func (c *comparison) holdUnreadable(delta files.Delta, uses []reach.Use, err error) {
	all, _ := c.strongestRoute(delta.Path, uses, toAnyPart)
	if all.via == nil {
		all.Rule = catalog.OwnerOf(delta.Path, all.Rule)
	}
	f := fileFinding(unreadableRule, delta, "the file "+err.Error()+", so what it makes "+all.Tool+" do is unknown")
	f.Tool, f.When, f.Via = all.Tool, string(all.When), all.via
	c.addOnce(f)
}

// addModeChange records that a hook gains or loses its executable bit.
func (c *comparison) addModeChange(delta files.Delta, by route) {
	d := fileFinding(by.Rule, delta, "the file is no longer executable, so it may be skipped "+by.When.Words(), "mode")
	if delta.New.Mode == files.Executable {
		if d.Summary = "the file is made executable, so it runs " + by.When.Words(); by.When.IsUnasked() {
			d.Gains = []Gain{{Access: Access{string(surface.AutoRun), path.Base(delta.Path)}}}
		}
	}
	d.take(by)
	d.Line, d.Evidence = 1, fmt.Sprintf("mode %o → %o", delta.Old.Mode, delta.New.Mode)
	c.add(d)
}
