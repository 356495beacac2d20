package surface

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Change is one difference in meaning between two versions of a surface.
type Change struct {
	// Old or New is nil for a value that is added or removed.
	Old, New *Item
	// OldParent and NewParent enclose the value. Each is nil if its version lacks that too.
	OldParent, NewParent *Item
	// Address says where in the file the change is, in a way that edits elsewhere leave alone.
	Address string
	// Others is the rest of the repository.
	Others Repository

	// Relocation is set if the unit is renamed or moved. What else changes within it is told apart.
	Relocation Relocation

	Hold bool
	When When
	Line int
	// The summary is Action, Occasion and Notes in that order.
	Action, Occasion string
	Notes            []string
	Evidence         string

	// Gains, Extent, Commit and PartOf are for those who rank the change to fill in.
	Gains  []Gain
	Extent Extent
	// Commit is the id of a commit in another repository that the change brings in.
	Commit string
	// PartOf is the change, perhaps itself, under which it is told together with others.
	PartOf *Change

	// header marks the change that stands for a new unit, apart from the units within it.
	header bool
}

// A Relocation is a change of a unit's name or place.
type Relocation uint8

// The relocations. A move is two changes: one with Old alone, and one with New.
const (
	Renamed Relocation = iota + 1
	Moved
)

// Gain records access that the change gives, unless it has that already.
func (c *Change) Gain(gain Gain) {
	// A repeat far back is dropped when the report is made.
	recent := c.Gains[max(0, len(c.Gains)-limit.Choices.Max):]
	if !slices.ContainsFunc(recent, func(g Gain) bool { return g.Access == gain.Access }) {
		c.Gains = append(c.Gains, gain)
	}
}

// Walk visits what a version of the value has, other than in the units that are told apart from it.
func (c *Change) Walk(version *Item, visit func(*Item)) {
	if version == nil {
		return
	}
	visit(version)
	for _, kid := range version.Kids {
		if !c.header || !kid.IsToldApart() {
			c.Walk(kid, visit)
		}
	}
}

// IsHeader reports whether the change stands for a new value apart from the units within it.
func (c *Change) IsHeader() bool { return c.header }

// Item returns the new value, or the old one if it is removed.
func (c *Change) Item() *Item {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

// Values returns fingerprints of the whole old and new value, "" for absence.
func (c *Change) Values() (before, after string) {
	if c.Old != nil {
		before = hex.EncodeToString(c.Old.sum[:])
	}
	if c.New != nil {
		after = hex.EncodeToString(c.New.sum[:])
	}
	return before, after
}

// Compare returns the differences between two versions, either of which may be nil.
// Together their addresses and values determine the new version from the old one.
func (s *Surface) Compare(before, after *Item, others Repository) []*Change {
	if s.OnlyFollowed {
		return nil
	}
	var c comparison
	c.compare(Change{Old: before, New: after, Others: others})
	c.changes = slices.DeleteFunc(c.changes, func(change *Change) bool {
		ignores := change.Item().Key.Ignores
		return ignores != nil && ignores(change) || s.Ignores != nil && s.Ignores(change)
	})
	for _, change := range c.changes {
		if others != nil && others.Budget().Err() != nil {
			return nil
		}
		change.When = s.RuleAt(change.Item(), s.Rule).When
		change.Hold = holds(change)
		describe(change)
		if s.Refine != nil {
			s.Refine(change)
		}
	}
	return c.changes
}

func holds(c *Change) bool {
	if narrows := c.Item().Key.Narrows; narrows != nil && narrows(c) {
		return false
	}
	held := false
	c.Old.Walk(func(it *Item) { held = held || it.Role.Holds() && it.Role != Allows && len(it.Kids) == 0 })
	c.New.Walk(func(it *Item) { held = held || it.Role.Holds() && it.Role != Denies && len(it.Kids) == 0 })
	return held || c.header && c.New.Role.Holds()
}

type comparison struct{ changes []*Change }

func (c *comparison) add(change Change) { c.changes = append(c.changes, &change) }

func (c *comparison) compare(at Change) {
	switch before, after := at.Old, at.New; {
	case before == nil && after == nil, before != nil && after != nil && before.sum == after.sum:
	case before != nil && after != nil:
		if before.Node.Kind == after.Node.Kind && before.isDivisible() && after.isDivisible() {
			c.compareKids(at)
		} else {
			c.add(at)
		}
	case at.Item().isDivisible() && len(at.Item().Kids) > 0 && at.Item().isGroup():
		c.compareKids(at)
	case after != nil && after.isDivisible():
		c.addUnits(at)
	default:
		c.add(at)
	}
}

// isDivisible reports whether changes below the item are told one by one.
func (it *Item) isDivisible() bool {
	switch {
	case it.base.Whole:
		return false
	case it.Node.Kind == tree.Map:
		return it.isUnordered()
	case it.Node.Kind != tree.List && it.Node.Kind != tree.Stream:
		return false
	}
	// A list of words, such as arguments, means something only as a whole.
	return it.Parent == nil || it.isUnordered() || len(it.Kids) == 0 ||
		slices.ContainsFunc(it.Kids, func(kid *Item) bool { return kid.Node.Kind == tree.Map || kid.base.Role != it.base.Role })
}

// isGroup reports whether an item that comes or goes does no more than hold its kids.
func (it *Item) isGroup() bool {
	if it.IsToldApart() || it.position > 0 && it.Parent.Node.Kind == tree.List {
		return false
	}
	return it.Parent == nil || it.Role == Harmless || it.Node.Kind != tree.Map || it.isSet() ||
		slices.ContainsFunc(it.Kids, func(kid *Item) bool { return kid.base != it.base })
}

// addUnits reports a new value and, apart from it, each unit within it: a job, then its steps.
func (c *comparison) addUnits(at Change) {
	at.header = true
	c.add(at)
	var visit func(parent *Item, address []byte)
	visit = func(parent *Item, address []byte) {
		for i, kid := range parent.Kids {
			if len(kid.Kids) == 0 && !kid.IsToldApart() {
				continue
			}
			below := strconv.AppendQuote(append(address, '/'), kid.Node.Key)
			if kid.position > 0 {
				below = strconv.AppendInt(below, int64(i), 10)
			}
			if kid.IsToldApart() {
				c.compare(Change{New: kid, NewParent: parent, Address: string(below), Others: at.Others, Relocation: at.Relocation})
			} else {
				visit(kid, below)
			}
		}
	}
	visit(at.New, append(make([]byte, 0, 128), at.Address...))
}

func (c *comparison) compareKids(at Change) {
	var before, after []*Item
	if at.Old != nil {
		before = at.Old.Kids
	}
	if at.New != nil {
		after = at.New.Kids
	}
	pairUp := pairInOrder
	if at.Item().Node.Kind == tree.Map {
		pairUp = pairByKey
	} else if at.Item().isUnordered() {
		pairUp = pairAsSets
	}
	pairs := pairUp(before, after)
	vacated := vacatedLines(before, pairs)
	for _, p := range pairs {
		kid := Change{
			Old: p.before, New: p.after, OldParent: at.Old, NewParent: at.New,
			Address: at.Address + "/" + p.place, Others: at.Others, Relocation: at.Relocation, Line: cmp.Or(vacated[p.before], at.Line),
		}
		if p.moved {
			kid.Relocation = Moved
		} else if p.before != nil && p.after != nil && p.before.Node.Key != p.after.Node.Key {
			renaming := kid
			renaming.Relocation, renaming.Address = Renamed, kid.Address+" renamed"
			c.add(renaming)
		}
		c.compare(kid)
	}
}

// vacatedLines returns, for each kid that goes, the line in the new version of the neighbour that takes its place.
func vacatedLines(before []*Item, pairs []pair) map[*Item]int {
	if !slices.ContainsFunc(pairs, func(p pair) bool { return p.after == nil }) {
		return nil
	}
	lines, line := map[*Item]int{}, 0
	for _, p := range pairs {
		if p.before != nil && p.after != nil {
			lines[p.before], line = p.after.Node.Line, max(line, p.after.Node.Line)
		}
	}
	for _, kid := range slices.Backward(before) {
		line = cmp.Or(lines[kid], line)
		lines[kid] = line
	}
	return lines
}
