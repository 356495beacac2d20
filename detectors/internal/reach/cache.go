package reach

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Cache keeps what is derived from blobs and trees, by id. It is safe for concurrent use.
type Cache struct {
	documents   bounded[documentKey, document]
	inventories bounded[inventoryKey, []Located]
	texts       bounded[string, string]
	lastParse   atomic.Pointer[parse]
	graphs      bounded[string, *Graph]
}

type documentKey struct {
	surface  *surface.Surface
	name, id string
}

type document struct {
	root *surface.Item
	err  error
}

type inventoryKey struct{ folder, id string }

// cacheBudget is in bytes of source. A parsed file takes some ten times its size.
const cacheBudget = 4 << 20

// entryCost is added to the cost of each value, so that a cache holds at most 16,384.
const entryCost = 256

// bounded drops its least recently used values once their costs exceed cacheBudget.
type bounded[K comparable, V derived] struct {
	mutex  sync.Mutex
	values *simplelru.LRU[K, costed[V]]
	spent  int
}

type derived interface {
	document | []Located | string | *Graph
}

type costed[V derived] struct {
	value V
	cost  int
}

func (b *bounded[K, V]) get(key K) (value V, ok bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.values == nil {
		return value, false
	}
	entry, ok := b.values.Get(key)
	return entry.value, ok
}

func (b *bounded[K, V]) put(key K, value V, cost int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.values == nil {
		// The only error is for a size below one.
		b.values, _ = simplelru.NewLRU(math.MaxInt, func(_ K, entry costed[V]) { b.spent -= entry.cost })
	}
	b.values.Remove(key)
	b.values.Add(key, costed[V]{value, cost + entryCost})
	for b.spent += cost + entryCost; b.spent > cacheBudget && b.values.Len() > 1; {
		b.values.RemoveOldest()
	}
}
