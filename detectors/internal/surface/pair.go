package surface

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A pair is two versions of one kid, either of which may be nil, and a name for its place.
type pair struct {
	before, after *Item
	place         string
}

// pairByKey aligns the maps that share a key, such as XML elements, as it would a list.
func pairByKey(before, after []*Item) []pair {
	var keys []string
	maps := map[string]span{}
	for i, kid := range slices.Concat(before, after) {
		if kid.Node.Kind != tree.Map {
			continue
		}
		group := maps[kid.Node.Key]
		if i < len(before) {
			group.before = append(group.before, kid)
		} else {
			group.after = append(group.after, kid)
		}
		if maps[kid.Node.Key] = group; len(group.before)+len(group.after) == 1 {
			keys = append(keys, kid.Node.Key)
		}
	}
	// Where a key also has plain values, their order among the maps counts, which only pairFromLast sees.
	for _, kid := range slices.Concat(before, after) {
		if kid.Node.Kind != tree.Map {
			delete(maps, kid.Node.Key)
		}
	}
	isListed := func(key string) bool { return len(maps[key].before) > 1 || len(maps[key].after) > 1 }
	unlisted := func(kids []*Item) []*Item {
		return slices.DeleteFunc(slices.Clone(kids), func(kid *Item) bool { return isListed(kid.Node.Key) })
	}
	pairs := pairFromLast(unlisted(before), unlisted(after))
	for _, key := range keys {
		if isListed(key) {
			for _, p := range pairInOrder(maps[key].before, maps[key].after) {
				pairs = append(pairs, pair{p.before, p.after, fmt.Sprintf("%q%s", key, p.place)})
			}
		}
	}
	return pairs
}

// pairFromLast matches repeated keys from the last backwards, as the last usually wins.
func pairFromLast(before, after []*Item) []pair {
	places := func(kids []*Item) []string {
		names, later := make([]string, len(kids)), map[string]int{}
		for i, kid := range slices.Backward(kids) {
			names[i] = strconv.Quote(kid.Node.Key) + strconv.Itoa(later[kid.Node.Key])
			later[kid.Node.Key]++
		}
		return names
	}
	var pairs []pair
	index := map[string]int{}
	for i, place := range places(after) {
		index[place] = i
		pairs = append(pairs, pair{after: after[i], place: place})
	}
	for i, place := range places(before) {
		if at, ok := index[place]; ok {
			pairs[at].before = before[i]
		} else {
			pairs = append(pairs, pair{before: before[i], place: place})
		}
	}
	return pairs
}

func pairAsSets(before, after []*Item) []pair {
	removed, added := without(before, after), without(after, before)
	searchable := areSearchable(removed, added)
	var pairs []pair
	for _, kid := range added {
		p := pair{after: kid}
		if searchable {
			if at := kid.closest(removed); at >= 0 {
				p.before, p.place = removed[at], fmt.Sprintf("%x", removed[at].sum)
				removed = slices.Delete(removed, at, at+1)
			}
		}
		if p.before == nil {
			p.place = fmt.Sprintf("+%x", kid.sum)
		}
		pairs = append(pairs, p)
	}
	for _, kid := range removed {
		pairs = append(pairs, pair{before: kid, place: fmt.Sprintf("%x", kid.sum)})
	}
	return pairs
}

func without(kids, others []*Item) []*Item {
	seen := make(map[sum]bool, len(others))
	for _, other := range others {
		seen[other.sum] = true
	}
	return slices.DeleteFunc(slices.Clone(kids), func(kid *Item) bool { return seen[kid.sum] })
}

// pairInOrder aligns two lists. An old element's place is its own meaning, and a new element's
// is its distance from the old one before it, so edits further off move neither.
func pairInOrder(before, after []*Item) []pair {
	var pairs []pair
	for _, gap := range align(before, after, func(a, b *Item) bool { return a.sum == b.sum }) {
		if gap.paired {
			pairs = append(pairs, pair{before: gap.before[0], after: gap.after[0]})
			continue
		}
		runs := []span{gap}
		if areSearchable(gap.before, gap.after) {
			runs = align(gap.before, gap.after, (*Item).resembles)
		}
		for _, run := range runs {
			if run.paired {
				pairs = append(pairs, pair{before: run.before[0], after: run.after[0]})
				continue
			}
			for _, kid := range run.before {
				pairs = append(pairs, pair{before: kid})
			}
			for _, kid := range run.after {
				pairs = append(pairs, pair{after: kid})
			}
		}
	}
	anchor, distance, seen := "", 0, map[sum]int{}
	for i, p := range pairs {
		if distance++; p.before != nil {
			anchor, distance = hex.EncodeToString(p.before.sum[:])+"."+strconv.Itoa(seen[p.before.sum]), 0
			seen[p.before.sum]++
		}
		pairs[i].place = anchor + "+" + strconv.Itoa(distance)
	}
	return pairs
}

// A span is one matched element of each list, or what lies unmatched between two such.
type span struct {
	before, after []*Item
	paired        bool
}

// align finds a longest common subsequence.
func align(before, after []*Item, same func(a, b *Item) bool) []span {
	var head, tail []span
	for len(before) > 0 && len(after) > 0 && same(before[0], after[0]) {
		head, before, after = append(head, span{before[:1], after[:1], true}), before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && same(before[len(before)-1], after[len(after)-1]) {
		tail = append(tail, span{before[len(before)-1:], after[len(after)-1:], true})
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	slices.Reverse(tail)
	if len(before)*len(after) > limit.Pairings.Max {
		return slices.Concat(head, []span{{before: before, after: after}}, tail)
	}
	width := len(after) + 1
	common := make([]int32, (len(before)+1)*width)
	for i := range slices.Backward(before) {
		for j := range slices.Backward(after) {
			if same(before[i], after[j]) {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			} else {
				common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			}
		}
	}
	gapBefore, gapAfter := 0, 0
	for i, j := 0, 0; i < len(before) && j < len(after); {
		switch {
		case same(before[i], after[j]):
			head = append(head, span{before: before[gapBefore:i], after: after[gapAfter:j]}, span{before[i : i+1], after[j : j+1], true})
			i, j = i+1, j+1
			gapBefore, gapAfter = i, j
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return slices.Concat(head, []span{{before: before[gapBefore:], after: after[gapAfter:]}}, tail)
}

// areSearchable reports whether every key of one list's elements can be tried against the other's.
func areSearchable(before, after []*Item) bool {
	keys := func(items []*Item) (count int) {
		for _, it := range items {
			count += len(it.Kids)
		}
		return count
	}
	return len(before)*len(after) <= limit.Pairings.Max && keys(before)*keys(after) <= limit.KeyPairings.Max
}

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

func (it *Item) resembles(other *Item) bool { return it.likeness(other) > 0 }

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
