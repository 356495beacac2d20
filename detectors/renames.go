package detectors

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// otherName returns the deleted file that a new one was, or the new one that a deleted file has become.
func (c *comparison) otherName(delta files.Delta) (files.Delta, bool) {
	if delta.Old.Exists() && delta.New.Exists() {
		return files.Delta{}, false
	}
	if c.renames == nil {
		c.renames = map[string]files.Delta{}
		c.pairEqualFiles()
		c.pairLikeWorkflows()
	}
	other, ok := c.renames[delta.Path]
	return other, ok
}

func (c *comparison) pairEqualFiles() {
	deleted := map[string][]files.Delta{}
	for _, delta := range c.deltas {
		if delta.Old.IsFile() && !delta.New.Exists() {
			deleted[delta.Old.ID] = append(deleted[delta.Old.ID], delta)
		}
	}
	for _, delta := range c.deltas {
		if same := deleted[delta.New.ID]; delta.New.IsFile() && !delta.Old.Exists() && len(same) > 0 {
			c.renames[delta.Path], c.renames[same[0].Path], deleted[delta.New.ID] = same[0], delta, same[1:]
		}
	}
}

// pairLikeWorkflows finds those that were also edited.
func (c *comparison) pairLikeWorkflows() {
	var deleted, created []files.Delta
	for _, delta := range c.deltas {
		if _, isPaired := c.renames[delta.Path]; isPaired || delta.Old.Exists() && delta.New.Exists() || !c.isOwn(delta.Path, catalog.Workflow) {
			continue
		}
		if delta.Old.IsFile() {
			deleted = append(deleted, delta)
		} else if delta.New.IsFile() {
			created = append(created, delta)
		}
	}
	if len(deleted) == 0 || len(created) == 0 {
		return
	}
	of := map[*surface.Item]files.Delta{}
	roots := func(t *files.Tree, deltas []files.Delta) (all []*surface.Item) {
		for _, delta := range deltas {
			if root := c.workflowsOf(t).Root(delta.Path); root != nil {
				all, of[root] = append(all, root), delta
			}
		}
		return all
	}
	for after, before := range surface.FormerSelves(roots(c.base, deleted), roots(c.head, created)) {
		c.renames[of[after].Path], c.renames[of[before].Path] = of[before], of[after]
	}
}

func (c *comparison) isOwn(path string, sf *surface.Surface) bool {
	return slices.Contains(c.ownSurfaces(path), sf)
}

// isNewlyActive reports whether a file's new path makes it a surface, or one in another folder, where it may start more often.
func (c *comparison) isNewlyActive(oldPath, path string, sf *surface.Surface) bool {
	return c.isOwn(path, sf) && (!c.isOwn(oldPath, sf) || files.Dir(oldPath) != files.Dir(path) && sf != catalog.LocalAction)
}

// powerAt returns the most that a file runs with, if it is a surface of this kind or is reached.
func (c *comparison) powerAt(path string, sf *surface.Surface) surface.Power {
	if c.isOwn(path, sf) {
		return sf.When.Power()
	}
	by := route{rank: -1}
	c.strengthen(&by, c.uses(path), toAnyPart)
	return by.Power
}

// renaming returns the finding on either path of a renamed file. Each has one, since the policy may allow only the other.
func renaming(by route, delta, other files.Delta) draft {
	d := fileFinding(by.Rule, delta, "", "renamed", other.Path, other.Old.ID, other.New.ID)
	d.take(by)
	d.tellRenamed(delta, other)
	return d
}

func (d *draft) tellRenamed(delta, other files.Delta) {
	from, to := other.Path, delta.Path
	d.Summary, d.Line = "the file is renamed from "+surface.Quote(from)+", and applies "+d.Occasion(), 1
	if !delta.New.Exists() {
		from, to = to, from
		d.Summary, d.Line = "the file is renamed to "+surface.Quote(to)+", so this path no longer applies "+d.Occasion(), 0
	}
	d.Evidence, d.Diff, d.Group = from+" → "+to, nil, fingerprint([]string{"renamed", to})
}

// asOneRenaming tells all the holds of a file whose content has only moved as one.
func (c *comparison) asOneRenaming(drafts []draft, delta, other files.Delta, sf *surface.Surface) []draft {
	drafts = slices.DeleteFunc(drafts, func(d draft) bool { return !d.Hold })
	if len(drafts) == 0 {
		return nil
	}
	one := slices.MaxFunc(drafts, func(a, b draft) int { return surface.Power(a.Power).Rank() - surface.Power(b.Power).Rank() })
	if len(drafts) > 1 {
		one.ID = renaming(route{Rule: sf.Rule}, delta, other).ID
	}
	one.changes, one.extent = nil, surface.AnyEffect
	for _, d := range drafts {
		if delta.New.Exists() && c.session.Spend(limit.Steps, 1) {
			one.changes = append(one.changes, d.changes...)
		}
	}
	if delta.New.Exists() && !c.isNewlyActive(other.Path, delta.Path, sf) {
		for _, change := range one.changes {
			change.Gains, change.Commit = nil, ""
		}
	}
	if !c.isNewlyActive(other.Path, delta.Path, sf) && c.powerAt(other.Path, sf).Rank() >= surface.Power(one.Power).Rank() {
		// Its signals could run before, with as much.
		for _, change := range one.changes {
			change.Relocation = surface.Moved
		}
	}
	one.tellRenamed(delta, other)
	return []draft{one}
}
