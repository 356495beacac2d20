package surface

import (
	"reflect"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// facts is what has been worked out about the nodes of one file.
type facts struct {
	mutex sync.Mutex
	known map[factKey]any
}

type factKey struct {
	node *tree.Node
	kind reflect.Type
}

// Derive works out a fact about an item's whole file once, however many items and changes ask.
// Each fact needs a type of its own, and is shared, so it is never modified.
func Derive[Fact any](it *Item, derive func(root *tree.Node) Fact) Fact {
	return DeriveFrom(it, it.Root().Node, derive)
}

// DeriveFrom is Derive for a fact about one node of the item's file, such as its job.
func DeriveFrom[Fact any](it *Item, node *tree.Node, derive func(*tree.Node) Fact) Fact {
	file, key := it.Root().facts, factKey{node, reflect.TypeFor[Fact]()}
	file.mutex.Lock()
	fact, ok := file.known[key].(Fact)
	file.mutex.Unlock()
	if ok {
		return fact
	}
	fact = derive(node)
	file.mutex.Lock()
	defer file.mutex.Unlock()
	if file.known == nil {
		file.known = map[factKey]any{}
	}
	file.known[key] = fact
	return fact
}

type fieldIndex map[string]*tree.Node

func indexFields(n *tree.Node) fieldIndex {
	index := make(fieldIndex, len(n.Kids))
	for _, field := range n.Kids {
		index[field.Key] = field
	}
	return index
}

// Get is Node.Get for a map that each of many items within it may ask: its time does not grow with the map.
// It accepts a nil receiver.
func (it *Item) Get(keys ...string) *tree.Node {
	const worthIndexing = 32
	node := it.Value()
	for _, key := range keys {
		if len(node.Fields()) < worthIndexing {
			node = node.Get(key)
		} else {
			node = DeriveFrom(it, node, indexFields)[key]
		}
	}
	return node
}

// Text returns the text of the scalar that Get finds, or "".
func (it *Item) Text(keys ...string) string { return it.Get(keys...).Value() }
