package github

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/holdgate/holdgate/detectors"
)

// The capacities of the caches. The garbage collector needs as much again.
const (
	mebibyte           = 1 << 20
	rootCapacity       = mebibyte / 2
	treeCapacity       = 16 * mebibyte
	headTreeCapacity   = 2 * mebibyte
	blobCapacity       = 8 * mebibyte
	comparisonCapacity = 3 * mebibyte
	versionCapacity    = mebibyte / 2
	replyCapacity      = 6 * mebibyte
)

// objectCache holds replies that can never change, since they are named by object ids.
type objectCache struct {
	roots            *cache[objectKey, string] // commit → its tree
	trees, headTrees *cache[objectKey, []detectors.Entry]
	blobs            *cache[objectKey, []byte]
	comparisons      *cache[objectKey, *comparison]
	// versions alone can change, and so carry their age.
	versions *cache[objectKey, knownVersion]
}

func newObjectCache() *objectCache {
	return &objectCache{
		roots:       byObject(rootCapacity, func(id string) int { return allocated(id) }),
		trees:       byObject(treeCapacity, treeSize),
		headTrees:   byObject(headTreeCapacity, treeSize),
		blobs:       byObject(blobCapacity, func(blob []byte) int { return cap(blob) + cap(blob)/8 }),
		comparisons: byObject(comparisonCapacity, (*comparison).size),
		versions:    byObject(versionCapacity, knownVersion.size),
	}
}

// An objectKey includes the repository, so that knowing an id never reveals another repository's content.
type objectKey struct {
	repo int64
	id   string
}

func byObject[V any](capacity int, size func(V) int) *cache[objectKey, V] {
	return newCache(capacity, func(key objectKey, value V) int { return allocated(key.id) + size(value) })
}

// allocated estimates the memory behind strings, which the allocator rounds up.
func allocated(texts ...string) int {
	size := 0
	for _, text := range texts {
		size += len(text) + len(text)/8 + 8
	}
	return size
}

// A cache drops its least recently used values to stay within a number of bytes.
type cache[K comparable, V any] struct {
	capacity int
	size     func(K, V) int

	mu       sync.Mutex
	values   *simplelru.LRU[K, V]
	used     int
	fetching map[K]chan struct{}
}

func newCache[K comparable, V any](capacity int, size func(K, V) int) *cache[K, V] {
	const overhead = 320 // of the list node and the map's slot
	c := &cache[K, V]{capacity: capacity, size: func(k K, v V) int { return size(k, v) + overhead }, fetching: map[K]chan struct{}{}}
	c.values, _ = simplelru.NewLRU(math.MaxInt, func(k K, v V) { c.used -= c.size(k, v) }) // fails only for a count below 1
	return c
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.values.Get(key)
}

// has counts as a use.
func (c *cache[K, V]) has(key K) bool {
	_, ok := c.get(key)
	return ok
}

func (c *cache[K, V]) remove(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values.Remove(key)
}

// add passes over a value that would push out most others.
func (c *cache[K, V]) add(key K, value V) {
	size := c.size(key, value)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values.Remove(key); size > c.capacity/2 {
		return
	}
	c.values.Add(key, value)
	for c.used += size; c.used > c.capacity; {
		c.values.RemoveOldest()
	}
}

// load returns the cached value, or fetches and adds it. Callers that miss together take turns, so one fetch
// serves them all. A failure is not shared: it may come of the caller's own deadline, budget or allowance.
func (c *cache[K, V]) load(ctx context.Context, key K, fetch func() (V, error)) (V, error) {
	for {
		c.mu.Lock()
		value, cached := c.values.Get(key)
		done, busy := c.fetching[key]
		if !cached && !busy {
			c.fetching[key] = make(chan struct{})
		}
		c.mu.Unlock()
		if cached {
			return value, nil
		} else if !busy {
			return c.fill(key, fetch)
		}
		select {
		case <-done:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func (c *cache[K, V]) fill(key K, fetch func() (V, error)) (V, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.fetching[key])
		delete(c.fetching, key)
	}()
	value, err := fetch()
	if err == nil {
		c.add(key, value)
	}
	return value, err
}
