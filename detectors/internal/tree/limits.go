package tree

import (
	"errors"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// MaxDepth is how deep a tree may nest.
const MaxDepth = limit.Levels

// ErrTooDeep is the error of a file that nests deeper.
var ErrTooDeep = Past(limit.Nesting)

type pastCap struct{ *limit.Cap }

func (p pastCap) Error() string { return "is past the limit of " + p.String() }

// Past returns the error of a file that is past a cap. It completes the sentence "the file ...".
func Past(c *limit.Cap) error { return pastCap{c} }

// IsLimit reports whether a file was refused for its size or depth, and not for its syntax.
func IsLimit(err error) bool { return errors.As(err, new(pastCap)) }

// A Size measures trees.
type Size struct {
	Values int
	// Bytes has each value under its full key path, as a finding has it. One long key or alias,
	// met many times, makes that far more than the size of the file.
	Bytes int
}

// Add adds a tree, and returns an error if the sum is past a cap on one file.
func (s *Size) Add(root *Node) error {
	s.add(root, 0)
	return s.Err()
}

// Err returns an error if the size is past a cap on one file.
func (s *Size) Err() error {
	switch {
	case s.Values > limit.Values.Max:
		return Past(limit.Values)
	case s.Bytes > limit.WrittenOut.Max:
		return Past(limit.WrittenOut)
	}
	return nil
}

func (s *Size) add(n *Node, path int) {
	path += len(n.Key)
	s.Values++
	s.Bytes += path + len(n.Text)
	for _, kid := range n.Kids {
		s.add(kid, path)
	}
}

// Work returns what Parse took to give its result for a file, in values. A long value counts for several.
func Work(data []byte, root *Node, err error) int {
	switch {
	case IsLimit(err):
		return limit.Values.Max
	case err != nil:
		return min(len(data)/8, limit.Values.Max)
	}
	var size Size
	size.add(root, 0)
	return size.Values + len(data)/256
}
