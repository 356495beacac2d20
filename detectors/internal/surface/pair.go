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
	// moved marks either half of an element that stands elsewhere in its list.
	moved bool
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
	pairs := withRenamedJobs(pairFromLast(unlisted(before), unlisted(after)))
	for _, key := range keys {
		if isListed(key) {
			for _, p := range pairInOrder(maps[key].before, maps[key].after) {
				pairs = append(pairs, pair{p.before, p.after, fmt.Sprintf("%q%s", key, p.place), p.moved})
			}
		}
	}
	return pairs
}

// withRenamedJobs makes one pair of a job that goes and a like one that comes.
func withRenamedJobs(pairs []pair) []pair {
	var removed, added []*Item
	for _, p := range pairs {
		if p.after == nil && p.before.Unit() == "job" {
			removed = append(removed, p.before)
		} else if p.before == nil && p.after.Unit() == "job" {
			added = append(added, p.after)
		}
	}
	former, kept := FormerSelves(removed, added), map[*Item]bool{}
	for i, p := range pairs {
		if old := former[p.after]; old != nil {
			pairs[i].before, pairs[i].place, kept[old] = old, strconv.Quote(old.Node.Key)+p.place, true
		}
	}
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.after == nil && kept[p.before] })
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
	gaps := align(before, after, func(a, b *Item) bool { return a.sum == b.sum })
	moved := movedAmong(gaps)
	for _, gap := range gaps {
		if gap.paired {
			pairs = append(pairs, pair{before: gap.before[0], after: gap.after[0]})
			continue
		}
		for _, run := range alignEdited(gap, moved) {
			if run.paired {
				pairs = append(pairs, pair{before: run.before[0], after: run.after[0]})
				continue
			}
			for _, kid := range run.before {
				pairs = append(pairs, pair{before: kid, moved: moved[kid]})
			}
			for _, kid := range run.after {
				pairs = append(pairs, pair{after: kid, moved: moved[kid]})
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

// movedAmong returns the units that one gap loses and another gains.
func movedAmong(gaps []span) map[*Item]bool {
	lost, moved := map[sum][]*Item{}, map[*Item]bool{}
	for _, gap := range gaps {
		for _, kid := range gap.before {
			if !gap.paired && kid.Unit() != "" {
				lost[kid.sum] = append(lost[kid.sum], kid)
			}
		}
	}
	for _, gap := range gaps {
		for _, kid := range gap.after {
			if same := lost[kid.sum]; !gap.paired && len(same) > 0 {
				moved[kid], moved[same[0]], lost[kid.sum] = true, true, same[1:]
			}
		}
	}
	return moved
}

// alignEdited pairs the elements of a gap that resemble one another. Ids depend on the pairs, so those
// that come first stand, unless others share more values.
func alignEdited(gap span, moved map[*Item]bool) []span {
	if len(gap.before) == 0 || len(gap.after) == 0 || !areSearchable(gap.before, gap.after) {
		return []span{gap}
	}
	resemble := func(a, b *Item) bool { return !moved[a] && !moved[b] && a.likeness(b) > 0 }
	first, values := align(gap.before, gap.after, resemble), leavesOf(gap.before, gap.after)
	if values == nil {
		return first
	}
	best := alignBy(gap.before, gap.after, func(a, b *Item) int {
		if !resemble(a, b) {
			return 0
		}
		return 1 + len(values)*values.shared(a, b)
	})
	shared := func(spans []span) (count int) {
		for _, s := range spans {
			if s.paired {
				count += values.shared(s.before[0], s.after[0])
			}
		}
		return count
	}
	if shared(best) > shared(first) {
		return best
	}
	return first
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
	return slices.Concat(head, alignBy(before, after, func(a, b *Item) int {
		if same(a, b) {
			return 1
		}
		return 0
	}), tail)
}

// alignBy finds the pairs, in order, of the greatest total weight. A weight of 0 rules a pair out.
func alignBy(before, after []*Item, weight func(a, b *Item) int) []span {
	width := len(after) + 1
	best := make([]int, (len(before)+1)*width)
	for i := range slices.Backward(before) {
		for j := range slices.Backward(after) {
			best[i*width+j] = max(best[(i+1)*width+j], best[i*width+j+1], best[(i+1)*width+j+1]+weight(before[i], after[j]))
		}
	}
	var spans []span
	gapBefore, gapAfter := 0, 0
	for i, j := 0, 0; i < len(before) && j < len(after); {
		switch w := weight(before[i], after[j]); {
		case w > 0 && best[i*width+j] == best[(i+1)*width+j+1]+w:
			spans = append(spans, span{before: before[gapBefore:i], after: after[gapAfter:j]}, span{before[i : i+1], after[j : j+1], true})
			i, j = i+1, j+1
			gapBefore, gapAfter = i, j
		case best[(i+1)*width+j] >= best[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return append(spans, span{before: before[gapBefore:], after: after[gapAfter:]})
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
