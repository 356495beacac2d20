// Package tree reads every config and script format into one tree with line numbers, so that
// what compares and follows files need not know their syntax.
package tree

import "slices"

// Kind says what a Node is.
type Kind uint8

// The kinds of node. The numbers enter finding ids, so they never change.
const (
	Null    Kind = 0
	String  Kind = 1 // Text is the decoded value
	Literal Kind = 2 // a boolean or number, spelled one way
	Map     Kind = 3
	List    Kind = 4
	Stream  Kind = 5 // several documents in one file
	// Code is a file judged as a whole. Text is its meaning, free of comments and layout, and
	// Kids are its statements as a person would quote them: a String for a shell command, and a
	// Literal for any other line.
	Code Kind = 6
)

// A Node is a value in a file. Nodes are shared, so they are never modified once built.
type Node struct {
	Kind Kind
	Line int
	Key  string // its name in the parent, if that is a Map
	Text string
	// Kids are in file order. A Map keeps repeated keys, because tools differ on which one counts.
	Kids []*Node
}

// Get follows keys through maps, taking the last of repeated keys. It returns nil where they
// lead nowhere, and accepts a nil receiver.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil || n.Kind != Map {
			return nil
		}
		kids := n.Kids
		n = nil
		for _, kid := range slices.Backward(kids) {
			if kid.Key == key {
				n = kid
				break
			}
		}
	}
	return n
}

// Value returns the text of the scalar that keys lead to, or "".
func (n *Node) Value(keys ...string) string {
	if n = n.Get(keys...); n == nil {
		return ""
	}
	return n.Text
}

// Items returns the elements of a list, or the node itself where one value may stand for a list.
func (n *Node) Items() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List || n.Kind == Stream:
		return n.Kids
	}
	return []*Node{n}
}

// Fields returns the entries of a map, and nil for anything else.
func (n *Node) Fields() []*Node {
	if n == nil || n.Kind != Map {
		return nil
	}
	return n.Kids
}

// Every returns each entry of a map that is called key, in file order. It accepts a nil receiver.
func (n *Node) Every(key string) []*Node {
	var all []*Node
	for _, field := range n.Fields() {
		if field.Key == key {
			all = append(all, field)
		}
	}
	return all
}

// Strings returns the text of every scalar at or under the node.
func (n *Node) Strings() []string {
	var all []string
	n.Walk(func(n *Node) {
		if n.Kind == String || n.Kind == Literal {
			all = append(all, n.Text)
		}
	})
	return all
}

// Walk visits the node and everything under it, in file order.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}

// Named returns a copy of the node under another key.
func (n *Node) Named(key string) *Node {
	named := *n
	named.Key = key
	return &named
}

// Rewrite returns a copy of a map in which edit has replaced each entry called key.
func (n *Node) Rewrite(key string, edit func(*Node) *Node) *Node {
	if n.Get(key) == nil {
		return n
	}
	rewritten := *n
	rewritten.Kids = slices.Clone(n.Kids)
	for i, kid := range n.Kids {
		if kid.Key == key {
			rewritten.Kids[i] = edit(kid).Named(key)
		}
	}
	return &rewritten
}

// sections builds maps whose entries arrive in any order, as in TOML and INI files.
type sections map[sectionKey]*Node

type sectionKey struct {
	parent *Node
	key    string
}

// open returns the container called key in parent, adding one of the given kind if it is new.
func (s sections) open(parent *Node, key string, kind Kind, line int) *Node {
	node := s[sectionKey{parent, key}]
	if node == nil {
		node = &Node{Kind: kind, Key: key, Line: line}
		s[sectionKey{parent, key}] = node
		parent.Kids = append(parent.Kids, node)
	}
	return node
}
