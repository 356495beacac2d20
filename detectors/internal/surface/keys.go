package surface

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/glob"
)

// A branch is one segment of the keys' patterns. Patterns that start alike share their branches.
type branch struct {
	segment string
	// repeats is set if the segment may match several names in a row.
	repeats bool
	next    []*branch
	// ends has the keys whose patterns end here, as places in Surface.Keys.
	ends []int
}

// grow returns the branch for a segment below this one, adding it if it is new.
func (b *branch) grow(segment string) *branch {
	segment, repeats := strings.CutSuffix(segment, "...")
	repeats = repeats || segment == "**"
	for _, next := range b.next {
		if next.segment == segment && next.repeats == repeats {
			return next
		}
	}
	b.next = append(b.next, &branch{segment: segment, repeats: repeats})
	return b.next[len(b.next)-1]
}

// A matcher finds the keys of the items of one file.
type matcher struct {
	keys []Key
	// live is a stack. For each item from the top of the file down to the one in hand, it has the branches that match so far.
	live []*branch
	ends []int
}

func (s *Surface) newMatcher() *matcher {
	s.compile.Do(func() {
		s.keys = slices.Clone(s.Keys)
		for i, key := range s.keys {
			if key.As == SameKind {
				s.keys[i].As = s
			}
			for _, pattern := range glob.Compile(key.Match) {
				at := &s.patterns
				for _, segment := range pattern {
					at = at.grow(segment)
				}
				at.ends = append(at.ends, i)
			}
		}
	})
	m := &matcher{keys: s.keys}
	if len(s.keys) > 0 {
		m.live = append(m.live, &s.patterns)
	}
	return m
}

// advance pushes the branches that one more lower-case name leads to, and returns them.
func (m *matcher) advance(from []*branch, name string) []*branch {
	start := len(m.live)
	try := func(b *branch) {
		if glob.Name(b.segment, name) && !slices.Contains(m.live[start:], b) {
			m.live = append(m.live, b)
		}
	}
	for _, b := range from {
		if b.repeats {
			try(b)
		}
		for _, next := range b.next {
			if try(next); next.segment == "**" {
				for _, beyond := range next.next {
					try(beyond)
				}
			}
		}
	}
	return m.live[start:]
}

// match gives an item the first key that fits it, and then the first overlay.
func (m *matcher) match(it *Item, live []*branch) {
	m.ends = m.ends[:0]
	for _, b := range live {
		m.ends = append(m.ends, b.ends...)
	}
	slices.Sort(m.ends)
	if key := m.first(it, it.base, false); key != nil {
		it.Key, it.Role, it.base, it.matched = key, key.Role, key, it.position == 0
	}
	if key := m.first(it, it.Key, true); key != nil {
		it.Key, it.Role, it.overlaid = key, key.Role, it.position == 0
	}
}

// first returns nil if the item keeps the key that it inherits. The elements of a list are offered
// only the keys with a condition, which may hold for one element and not another.
func (m *matcher) first(it *Item, inherited *Key, overlay bool) *Key {
	for _, at := range m.ends {
		switch key := &m.keys[at]; {
		case key.Overlay != overlay:
		case it.position > 0 && key == inherited:
			return nil
		case key.If == nil && it.position == 0, key.If != nil && key.If(it):
			return key
		}
	}
	return nil
}
