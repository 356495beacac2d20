package detectors

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// Most changes touch nothing that is reached. With a Store, the outlines of the graphs show that, and no graph is built.

// lastTarget is the name under which a Store has the id of the latest target with an outline.
const lastTarget = "last target"

// outlined is what a comparison knows from outlines.
type outlined struct {
	// inForce has those of the head and the target, or is nil if only the graphs will do.
	inForce []*reach.Outline
	budget  *limit.Budget
}

// reachedAs returns the surfaces of c.uses(path), or false if it takes the graphs to know them.
func (c *comparison) reachedAs(path string) (all []*surface.Surface, isKnown bool) {
	if c.shelf.store == nil || c.graphs != nil {
		return nil, false
	}
	if c.outlined == nil {
		c.outlined = &outlined{inForce: c.outlinesInForce(), budget: c.session.Budget.Aside()}
	}
	for _, outline := range c.outlined.inForce {
		surfaces, isKnown := outline.ReachedAs(c.outlined.budget, path)
		if !isKnown {
			return nil, false
		}
		all = append(all, surfaces...)
	}
	return all, c.outlined.inForce != nil
}

// isIdle reports whether the outlines show an edit to change nothing in any surface that it is reached as, besides its own.
// So it is with most edits to a package.json, whose scripts are reached, and to Go files under go generate.
func (c *comparison) isIdle(delta files.Delta, own []*surface.Surface) bool {
	surfaces, isKnown := c.reachedAs(delta.Path)
	return isKnown && !slices.ContainsFunc(surfaces, func(sf *surface.Surface) bool {
		if slices.Contains(own, sf) {
			return false
		} else if !delta.Old.IsFile() || delta.Old.Mode != delta.New.Mode {
			return true
		}
		before, oldErr := c.cache.Read(c.base, sf, delta.Path, delta.Old)
		after, err := c.cache.Read(c.head, sf, delta.Path, delta.New)
		return oldErr != nil || err != nil || len(sf.Compare(before, after, repository{c})) > 0
	})
}

func (c *comparison) outlinesInForce() []*reach.Outline {
	target := c.targetOutline()
	if target == nil {
		return nil
	}
	from, near := c.base, c.storedOutline(c.base)
	if near == nil {
		from, near = c.target, target
	}
	head := c.cache.Carry(near, from, c.head)
	if head == nil {
		head = c.storedOutline(c.head)
	}
	if head == nil || head.StopsShortOf(target) {
		return nil
	}
	return []*reach.Outline{head, target}
}

// targetOutline carries one over from the base or the last target, if the target has none of its own yet.
func (c *comparison) targetOutline() *reach.Outline {
	outline := c.storedOutline(c.target)
	last := load[string](c.shelf, lastTarget)
	earlier := []*files.Tree{c.base}
	if last != nil && *last != c.base.Root {
		earlier = append(earlier, c.target.Version(*last))
	}
	for _, t := range earlier {
		if outline == nil && c.storedOutline(t) != nil {
			outline = c.cache.Carry(c.storedOutline(t), t, c.target)
			c.saveOutline(c.target, outline)
		}
	}
	if outline != nil && (last == nil || *last != c.target.Root) {
		save(c.shelf, lastTarget, &c.target.Root)
	}
	return outline
}

// saveOutlines stores those of the graphs in force, and gives the head's to the other trees where it fits.
func (c *comparison) saveOutlines() {
	if c.shelf.store == nil || c.session.Err() != nil {
		return
	}
	hadTarget := c.storedOutline(c.target) != nil
	for i, graph := range c.graphs {
		c.saveOutline([]*files.Tree{c.head, c.target}[i], graph.Outline)
	}
	for _, t := range []*files.Tree{c.target, c.base} {
		if head := c.graphs[0].Outline; head != nil && c.storedOutline(t) == nil {
			c.saveOutline(t, c.cache.Carry(head, c.head, t))
		}
	}
	if !hadTarget && c.storedOutline(c.target) != nil {
		save(c.shelf, lastTarget, &c.target.Root)
	}
}

func (s *scan) storedOutline(t *files.Tree) *reach.Outline {
	outline, isLoaded := s.outlines[t.Root]
	if !isLoaded {
		outline = load[reach.Outline](s.shelf, t.Root)
		s.outlines[t.Root] = outline
	}
	return outline
}

func (s *scan) saveOutline(t *files.Tree, outline *reach.Outline) {
	if outline != nil && s.storedOutline(t) == nil {
		s.outlines[t.Root] = outline
		save(s.shelf, t.Root, outline)
	}
}
