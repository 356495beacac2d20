package files

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// What a Source returns for content that it cannot supply.
var (
	ErrTooLarge   = errors.New("file too large")
	ErrNotVisible = errors.New("not fully visible")
)

// A Source reads git objects.
type Source interface {
	Tree(id string) ([]Entry, error)
	Blob(id string, limit int64) ([]byte, error)
	// Expect says that a blob is likely to be read soon.
	Expect(id string)
}

// A Session is the reading done for one scan. Once its budget has an error, every tree looks
// empty: callers go on without checking, and their result is void unless Err is nil.
type Session struct {
	*limit.Budget
	*objects
}

// objects is what a session has read.
type objects struct {
	// listings is a cache, with listed entries in all.
	listings map[string]*listing
	listed   int
	// blobs has the first ones read, which are the surfaces that several rules ask for.
	blobs map[string][]byte
	kept  int
}

// The sizes of a session's caches.
const (
	keptBytes   = 2 << 20
	keptEntries = 600_000
)

// NewSession returns a session that ends with ctx.
func NewSession(ctx context.Context) *Session {
	return &Session{Budget: limit.NewBudget(ctx), objects: &objects{listings: map[string]*listing{}, blobs: map[string][]byte{}}}
}

// Aside returns a session that shares what is read, but not failures and limits.
func (s *Session) Aside() *Session { return &Session{Budget: s.Budget.Aside(), objects: s.objects} }

// Descend counts one more folder of a walk against the limits.
func (s *Session) Descend(depth int, folders *int) {
	*folders++
	s.Allows(limit.Folders, *folders)
	s.Allows(limit.FolderDepth, depth)
}

// Open returns the tree with the given root.
func (s *Session) Open(source Source, root string) *Tree {
	return &Tree{Session: s, Root: root, source: source}
}
