package surface

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// closest returns the index of the item that it most resembles, or -1.
func (it *Item) closest(others []*Item) int {
	at, best := -1, 0
	for i, other := range others {
		if likeness := it.likeness(other); likeness > best {
			at, best = i, likeness
		}
	}
	return at
}

// likeness is positive if two maps are best told as one that was edited, and grows with the values
// they share. It looks only at what matters, so that a new display name cannot change an address.
func (it *Item) likeness(other *Item) int {
	if it.Node.Kind != tree.Map || other.Node.Kind != tree.Map {
		return 0
	}
	sharedKeys, sharedValues, sharedDeeds := 0, 0, 0
	for _, kid := range it.Kids {
		at := slices.IndexFunc(other.Kids, func(o *Item) bool { return o.Node.Key == kid.Node.Key })
		if at < 0 {
			continue
		}
		if sharedKeys++; kid.sum == other.Kids[at].sum {
			if sharedValues++; kid.base.Role.Acts() {
				sharedDeeds++
			}
		}
	}
	if sharedDeeds == 0 && sharedKeys < max(1, min(len(it.Kids), len(other.Kids))) {
		return 0
	}
	return 1 + sharedValues + sharedDeeds
}

// A leaf is a single value within an item, without the version that may follow an "@".
type leaf struct{ key, text string }

func (l leaf) compare(other leaf) int {
	return cmp.Or(strings.Compare(l.key, other.key), strings.Compare(l.text, other.text))
}

// leaves has the sorted leaves of each item.
type leaves map[*Item][]leaf

// leavesOf returns nil if there are too many to try each of one list against each of the other.
func leavesOf(before, after []*Item) leaves {
	all, count := leaves{}, 0
	for _, it := range slices.Concat(before, after) {
		all[it] = nil
		it.Walk(func(kid *Item) {
			// What a job waits for is renamed along with it.
			if len(kid.Kids) == 0 && kid != it && kid.Parent.Node.Key != "needs" {
				text, _, _ := strings.Cut(kid.Node.Text, "@")
				all[it] = append(all[it], leaf{kid.Node.Key, text})
			}
		})
		slices.SortFunc(all[it], leaf.compare)
		count += len(all[it])
	}
	if len(before)*len(after) > limit.Pairings.Max || count*max(len(before), len(after)) > limit.KeyPairings.Max {
		return nil
	}
	return all
}

func (l leaves) shared(first, second *Item) (count int) {
	for a, b := l[first], l[second]; len(a) > 0 && len(b) > 0; {
		switch order := a[0].compare(b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			a, b, count = a[1:], b[1:], count+1
		}
	}
	return count
}

// FormerSelves maps each added item to the removed one that it is under another name, if there is one.
// It has kept over two thirds of their values, or all of the old one's.
func FormerSelves(removed, added []*Item) map[*Item]*Item {
	if len(removed) == 0 || len(added) == 0 {
		return nil
	}
	type candidate struct {
		before, after *Item
		differences   int
	}
	var candidates []candidate
	values := leavesOf(removed, added)
	if values == nil {
		return nil
	}
	for _, after := range added {
		for _, before := range removed {
			had, has, shared := len(values[before]), len(values[after]), values.shared(before, after)
			if 3*shared > 2*max(had, has) || shared == had && 2*shared >= has && had > 1 {
				candidates = append(candidates, candidate{before, after, had + has - 2*shared})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.differences - b.differences })
	former, taken := map[*Item]*Item{}, map[*Item]bool{}
	for _, c := range candidates {
		if former[c.after] == nil && !taken[c.before] {
			former[c.after], taken[c.before] = c.before, true
		}
	}
	return former
}
