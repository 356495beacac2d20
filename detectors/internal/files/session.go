package files

import (
	"errors"
	"fmt"
)

// Limits on a tree. A few small objects can spell out billions of paths.
const (
	MaxChanged = 100_000
	maxDepth   = 200
	maxFolders = 1_000_000
)

// What a Source returns for content that it cannot supply.
var (
	ErrTooLarge   = errors.New("file too large")
	ErrNotVisible = errors.New("not fully visible")
	ErrLimit      = errors.New("limit reached")
)

// A Source reads git objects.
type Source interface {
	Tree(id string) ([]Entry, error)
	Blob(id string, limit int64) ([]byte, error)
}

// A Session is the reading done for one scan. The first error sticks, and from then on every
// tree looks empty: callers go on without checking, and their result is void unless Err is nil.
type Session struct {
	err      error
	listings map[string]*listing
	// blobs has the first ones read, which are the surfaces that several rules ask for.
	blobs map[string][]byte
	kept  int
}

// maxKept bounds the bytes of Session.blobs.
const maxKept = 2 << 20

// Err returns the first error.
func (s *Session) Err() error { return s.err }

// Fail records an error unless one came first.
func (s *Session) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Exceed records that a limit, such as "100,000 changed files", was passed.
func (s *Session) Exceed(limit string) { s.Fail(fmt.Errorf("%w: %s", ErrLimit, limit)) }

// Descend counts one more folder of a walk against the limits.
func (s *Session) Descend(depth int, folders *int) {
	if *folders++; *folders > maxFolders {
		s.Exceed("a million folders")
	}
	if depth > maxDepth {
		s.Exceed("folders nested 200 deep")
	}
}

// Open returns the tree with the given root.
func (s *Session) Open(source Source, root string) *Tree {
	if s.listings == nil {
		s.listings, s.blobs = map[string]*listing{}, map[string][]byte{}
	}
	return &Tree{Session: s, Root: root, source: source}
}
