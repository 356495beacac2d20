package reach

import (
	"iter"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A Ranking finds the strongest of some routes. It looks at each graph once, when it is first asked of it.
type Ranking struct {
	// Rank is higher for a stronger origin.
	Rank func(*Origin) int
	best map[*Graph][]arrival
}

// An arrival is the best route to a node.
type arrival struct {
	origin *Origin
	// previous is the last node with a label.
	previous *node
	rank     int
}

// A Route is one way from an origin to a file.
type Route struct {
	*Origin
	Rank int
	// Chain names the files and tasks on the way, from the origin's file to the one reached.
	Chain []string
}

// Strongest returns a shortest route from a strongest origin. It reports false for a file that is a surface by its own path.
func (k *Ranking) Strongest(r Routes) (Route, bool) {
	if len(r.ends) == 0 {
		return Route{}, false
	}
	if k.best[r.graph] == nil {
		if k.best == nil {
			k.best = map[*Graph][]arrival{}
		}
		k.best[r.graph] = k.spread(r.graph)
	}
	best := k.best[r.graph]
	end := best[slices.MaxFunc(r.ends, func(a, b *node) int { return best[a.order].rank - best[b.order].rank }).order]
	chain := []string{r.path}
	for n := end.previous; n != nil; n = best[n.order].previous {
		if len(chain) == limit.Chain.Max-2 && best[n.order].previous != nil {
			chain = append(chain, "…", end.origin.Path)
			break
		}
		chain = append(chain, n.label)
	}
	slices.Reverse(chain)
	// Each finding keeps its chain, so the room that append left over would add up.
	return Route{end.origin, end.rank, slices.Clone(slices.Compact(chain))}, true
}

// spread goes breadth first from the origins of each rank, the highest first.
func (k *Ranking) spread(g *Graph) []arrival {
	best, roots := make([]arrival, len(g.nodes)), map[int][]*node{}
	for _, n := range g.nodes {
		if len(n.from) == 0 {
			best[n.order] = arrival{origin: n.origin, rank: k.Rank(n.origin)}
			roots[best[n.order].rank] = append(roots[best[n.order].rank], n)
		}
	}
	for _, rank := range slices.Backward(slices.Sorted(maps.Keys(roots))) {
		for queue := roots[rank]; len(queue) > 0; queue = queue[1:] {
			leaving := best[queue[0].order]
			if queue[0].label != "" {
				leaving.previous = queue[0]
			}
			for _, n := range queue[0].next {
				if best[n.order].origin != nil {
					continue
				}
				if best[n.order], queue = leaving, append(queue, n); n.changesWhen {
					origin := *leaving.origin
					origin.When, best[n.order].origin = n.origin.When, &origin
				}
			}
		}
	}
	return best
}

// Origins yields the start of every route.
func (r Routes) Origins(budget *limit.Budget) iter.Seq[*Origin] {
	return func(yield func(*Origin) bool) {
		seen := map[*node]bool{}
		for pending := slices.Clone(r.ends); len(pending) > 0; pending = pending[1:] {
			n := pending[0]
			if len(seen)%matchesPerStep == 0 && !budget.Spend(limit.Steps, 1) || !seen[n] && len(n.from) == 0 && !yield(n.origin) {
				return
			}
			if !seen[n] {
				seen[n], pending = true, append(pending, n.from...)
			}
		}
	}
}

// Scripts yields the files that are run or loaded by name, in order of path.
func (g *Graph) Scripts() iter.Seq2[string, files.Entry] {
	return func(yield func(string, files.Entry) bool) {
		for _, path := range slices.Sorted(maps.Keys(g.scripts)) {
			if !yield(path, g.scripts[path]) {
				return
			}
		}
	}
}
