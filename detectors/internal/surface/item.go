package surface

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// An Item is a node that matters to a surface. Items form a tree like the file's own, less all
// that is harmless.
type Item struct {
	// Node is the whole value as read, harmless parts included.
	Node   *tree.Node
	Parent *Item
	Kids   []*Item
	// Key is the nearest key that matched, at this node or above it. It is never nil.
	Key  *Key
	Role Role

	matched  bool  // base matched this very node
	overlaid bool  // an overlay did
	position int32 // from 1, among the elements of a list
	base     *Key  // Key as it would be without overlays; ids depend on this alone
	sum      sum
	facts    *facts // on the root alone
}

// A sum stands for the meaning of an item.
type sum [sha256.Size]byte

// Read parses a file and keeps what matters. The result is nil if nothing does.
// name is the file's lower-case base name.
func (s *Surface) Read(name string, data []byte) (*Item, error) {
	root, err := s.Format.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return s.Project(root), nil
}

// Project keeps what matters of a parsed file. The result is nil if nothing does.
func (s *Surface) Project(root *tree.Node) *Item {
	if s.Prepare != nil {
		root = s.Prepare(root)
	}
	key := &Key{Role: s.Default}
	item, m := &Item{Node: root, Role: s.Default, Key: key, base: key, facts: &facts{}}, s.newMatcher()
	if !item.fill(m, m.live) {
		return nil
	}
	return item
}

// fill builds the item's kids and sum, and reports whether the item matters.
func (it *Item) fill(m *matcher, live []*branch) bool {
	if it.Role == Harmless && len(live) == 0 {
		return false
	}
	if it.matched && it.isSet() && (it.Node.Kind == tree.String || it.Node.Kind == tree.Literal) {
		it.Node = &tree.Node{Kind: tree.List, Line: it.Node.Line, Key: it.Node.Key, Kids: []*tree.Node{it.Node.Named("")}}
	}
	if it.Node.Kind != tree.Code && len(it.Node.Kids) > 0 {
		it.fillKids(m, live)
	}
	if len(it.Kids) == 0 && (it.Role == Harmless || it.isVacant()) {
		return false
	}
	it.dropRepeats()
	it.sum = it.summarise()
	return true
}

func (it *Item) fillKids(m *matcher, live []*branch) {
	if it.Role != Harmless {
		it.Kids = make([]*Item, 0, len(it.Node.Kids))
	}
	isMap, kept, height := it.Node.Kind == tree.Map, map[string]bool{}, len(m.live)
	var kid *Item // used again after one that does not matter
	for i, node := range it.Node.Kids {
		next, position := live, int32(i+1) //nolint:gosec // no file has that many nodes
		if m.live = m.live[:height]; isMap {
			next, position = m.advance(live, strings.ToLower(node.Key)), 0
		}
		if it.Role == Harmless && len(next) == 0 {
			continue
		}
		if kid == nil {
			kid = &Item{}
		}
		*kid = Item{Node: node, Parent: it, Role: it.Role, Key: it.Key, base: it.base, position: position}
		m.match(kid, next)
		matters := kid.fill(m, next)
		if !matters && kept[node.Key] {
			// It says nothing by itself, yet it cancels an earlier entry of the same key.
			matters, kid.sum = true, kid.summarise()
		}
		if matters {
			it.Kids, kid = append(it.Kids, kid), nil
			if isMap {
				kept[node.Key] = true
			}
		}
	}
}

// isVacant reports whether an item without kids says nothing: an empty file, or a declared
// collection with nothing in it. Elsewhere a bare key may be a switch, as in `on: {push: }`.
func (it *Item) isVacant() bool {
	switch it.Node.Kind {
	case tree.String, tree.Literal:
		return false
	case tree.Code:
		return it.Node.Text == ""
	}
	return it.Parent == nil || it.matched && !it.base.Whole && (it.base.Unit == "" || it.Node.Kind == tree.List)
}

func (it *Item) isSet() bool { return it.base.Set || it.base.Role == Allows || it.base.Role == Denies }

// isUnordered reports whether the order of the item's kids is of no account.
func (it *Item) isUnordered() bool {
	if it.Node.Kind == tree.Map {
		return !it.matched || !it.base.Ordered
	}
	return it.isSet() && (it.matched || it.Parent == nil)
}

// dropRepeats removes a map's entry that the next of the same key repeats exactly.
func (it *Item) dropRepeats() {
	if it.Node.Kind != tree.Map || len(it.Kids) < 2 || !it.isUnordered() {
		return
	}
	later := map[string]sum{}
	for i, kid := range slices.Backward(it.Kids) {
		if later[kid.Node.Key] == kid.sum {
			it.Kids[i] = nil
		}
		later[kid.Node.Key] = kid.sum
	}
	it.Kids = slices.DeleteFunc(it.Kids, func(kid *Item) bool { return kid == nil })
}

func (it *Item) summarise() sum {
	kids := it.Kids
	if len(kids) > 1 && it.isUnordered() {
		kids = append(make([]*Item, 0, 16), kids...)
		slices.SortStableFunc(kids, func(a, b *Item) int {
			if it.Node.Kind == tree.Map {
				return cmp.Compare(a.Node.Key, b.Node.Key)
			}
			return bytes.Compare(a.sum[:], b.sum[:])
		})
	}
	text := append(make([]byte, 0, 512), byte(it.Node.Kind), byte(it.base.Role))
	text = append(text, it.Node.Text...)
	for _, kid := range kids {
		text = strconv.AppendInt(text, int64(len(kid.Node.Key)), 10)
		text = append(append(append(text, ':'), kid.Node.Key...), kid.sum[:]...)
	}
	return sha256.Sum256(text)
}

// Walk visits the item and all that matters under it, in file order. It accepts a nil receiver.
func (it *Item) Walk(visit func(*Item)) {
	if it == nil {
		return
	}
	visit(it)
	for _, kid := range it.Kids {
		kid.Walk(visit)
	}
}

// Root returns the top of the item's file.
func (it *Item) Root() *Item {
	for it.Parent != nil {
		it = it.Parent
	}
	return it
}

// Keys returns the keys that lead from the top of the file to the item.
func (it *Item) Keys() []string {
	count := 0
	for at := it; at.Parent != nil; at = at.Parent {
		if at.position == 0 {
			count++
		}
	}
	keys := slices.Grow([]string(nil), count)[:count:count]
	for ; it.Parent != nil; it = it.Parent {
		if it.position == 0 {
			count--
			keys[count] = it.Node.Key
		}
	}
	return keys
}

// Position counts from 1 among the elements of a list, and is 0 for any other item.
func (it *Item) Position() int { return int(it.position) }

// Kid follows keys as Node.Get does, through what matters. It accepts a nil receiver.
func (it *Item) Kid(keys ...string) *Item {
	for _, key := range keys {
		kids := it.Members()
		it = nil
		for _, kid := range kids {
			if kid.Node.Key == key {
				it = kid
			}
		}
	}
	return it
}

// Members returns Kids, or nil for a nil item.
func (it *Item) Members() []*Item {
	if it == nil {
		return nil
	}
	return it.Kids
}

// Unit returns the word for the item if it is a unit, and "" if not.
func (it *Item) Unit() string {
	if it.hasOwnKey() && it.Node.Kind != tree.List || it.position > 0 && it.Parent.hasOwnKey() && it.Key == it.Parent.Key {
		return it.Key.Unit
	}
	return ""
}

func (it *Item) hasOwnKey() bool { return it.matched || it.overlaid }

// IsToldApart reports whether the item is a unit that has a finding of its own when what encloses it is new.
func (it *Item) IsToldApart() bool { return !it.Key.Overlay && it.Unit() != "" }

// In returns the nearest unit called unit at or above the item, or nil.
func (it *Item) In(unit string) *Item {
	for it != nil && it.Unit() != unit {
		it = it.Parent
	}
	return it
}

// Value returns the item's node, or nil for a nil item.
func (it *Item) Value() *tree.Node {
	if it == nil {
		return nil
	}
	return it.Node
}
