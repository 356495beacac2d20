package detectors

import (
	"context"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A Snapshot is one version of a repository's files, read lazily by git object id.
// Equal ids must mean equal content: Scan skips what two snapshots share, and caches by id.
type Snapshot interface {
	// Root returns the id of the top tree.
	Root() string
	// Tree lists a tree's entries as stored, including names that git would refuse to check out.
	Tree(ctx context.Context, id string) ([]Entry, error)
	// Blob returns a blob's bytes, or ErrTooLarge if it has more than limit of them.
	// The caller does not modify them.
	Blob(ctx context.Context, id string, limit int64) ([]byte, error)
}

// An Expecter is a Snapshot for which each read is slow, and which can make several at once.
type Expecter interface {
	Snapshot
	// Expect says that Blob is likely to be asked for an id soon. It must not wait.
	Expect(id string)
}

// An Entry is one name in a tree. Its ID is that of a tree, a blob or a submodule's commit, as Mode says.
type Entry struct {
	Name string
	Mode Mode
	ID   string // lower-case hex
}

// Mode is git's mode of a tree entry.
type Mode uint32

// The modes that git writes. A Snapshot reports legacy spellings, such as 100664, as one of these.
const (
	ModeTree       Mode = 0o040000
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
)

// A Snapshot returns these, possibly wrapped, for content that it cannot supply. Scan turns them
// into holds, which a human can release. Any other error ends the scan.
var (
	// ErrTooLarge means that a blob exceeds the limit given to Blob.
	ErrTooLarge = files.ErrTooLarge
	// ErrNotVisible means that the source knows of a blob but not its content, as with an edit in a patch.
	ErrNotVisible = files.ErrNotVisible
	// ErrLimit means that the source has used up a budget of its own. The wrapping text names the budget.
	ErrLimit = limit.ErrExceeded
)

// Hunks supplies the changed lines of files, which spares Scan from reading both versions of
// those that no tool acts on.
type Hunks interface {
	// Hunk returns every line removed from and added to path. ok is false unless the lines are
	// known to be complete and to lead to the blob with the given id.
	Hunk(ctx context.Context, path, id string) (hunk Hunk, ok bool, err error)
}

// A Hunk is what a diff shows of one file, without its context lines.
type Hunk struct {
	Removed, Added []Line
}

// A Line is numbered from 1 in its own version of the file. Text lacks the final line feed.
type Line struct {
	Number int
	Text   string
}

// source adapts a Snapshot to the files package.
type source struct {
	ctx      context.Context
	snapshot Snapshot
}

func open(ctx context.Context, session *files.Session, snapshot Snapshot) *files.Tree {
	return session.Open(source{ctx, snapshot}, snapshot.Root())
}

func (s source) Tree(id string) ([]files.Entry, error) {
	listed, err := s.snapshot.Tree(s.ctx, id)
	entries := make([]files.Entry, len(listed))
	for i, entry := range listed {
		entries[i] = files.Entry{Name: entry.Name, Mode: uint32(entry.Mode), ID: entry.ID}
	}
	return entries, err
}

func (s source) Blob(id string, most int64) ([]byte, error) {
	return s.snapshot.Blob(s.ctx, id, most)
}

func (s source) Expect(id string) {
	if expecter, ok := s.snapshot.(Expecter); ok {
		expecter.Expect(id)
	}
}
