// Package files reads one version of a repository by path: look-ups, symlinks, and the
// difference from another version. It sees names as macOS and Windows would too.
package files

import (
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Git's modes.
const (
	Folder     = 0o040000
	Executable = 0o100755
	Symlink    = 0o120000
	Submodule  = 0o160000
)

// An Entry is a name in a folder. The zero Entry is an absent one.
type Entry struct {
	Name string
	Mode uint32
	ID   string
}

// Exists reports whether there is such an entry.
func (e Entry) Exists() bool { return e.Mode != 0 }

// IsFile reports whether the entry is a regular file, executable or not.
func (e Entry) IsFile() bool { return e.Mode&0o170000 == 0o100000 }

// A Tree is one version of a repository.
type Tree struct {
	*Session
	Root string
	// Watcher is optional.
	Watcher Watcher
	source  Source
}

// A Watcher is told of each name that is looked up in a folder, whether or not anything is there.
type Watcher interface{ Asked(folderID, name string) }

// In returns the tree as another session reads it.
func (t *Tree) In(s *Session) *Tree { return s.Open(t.source, t.Root) }

// Version returns another version from the same source, which may not have it.
func (t *Tree) Version(root string) *Tree { return t.Open(t.source, root) }

// Expect lets the source fetch a file ahead of Read.
func (t *Tree) Expect(entry Entry) {
	if _, isKept := t.blobs[entry.ID]; entry.IsFile() && !isKept {
		t.source.Expect(entry.ID)
	}
}

type listing struct {
	entries []Entry
	// byName is keyed by each name as spelled and as folded. It is built on first use.
	byName map[string]int
}

// List returns the entries of the folder with the given id.
func (t *Tree) List(id string) []Entry { return t.listing(id).entries }

func (t *Tree) listing(id string) *listing {
	if t.Err() != nil || id == "" {
		return &listing{}
	}
	l := t.listings[id]
	if l == nil {
		entries, err := t.source.Tree(id)
		if t.Fail(err); err != nil {
			return &listing{}
		}
		t.Spend(limit.Entries, len(entries))
		if t.listed += len(entries) + 1; t.listed > keptEntries {
			clear(t.listings)
			t.listed = len(entries)
		}
		l = &listing{entries: entries}
		t.listings[id] = l
	}
	return l
}

// child prefers the name as spelled to one that only folds to the same.
func (t *Tree) child(folder Entry, name string) Entry {
	if folder.Mode != Folder {
		return Entry{}
	}
	if t.Watcher != nil {
		t.Watcher.Asked(folder.ID, name)
	}
	l := t.listing(folder.ID)
	if l.byName == nil {
		l.byName = make(map[string]int, len(l.entries))
		for i, entry := range l.entries {
			if folded := Fold(entry.Name); folded != entry.Name {
				l.byName[folded] = i
			}
		}
		for i, entry := range l.entries {
			l.byName[entry.Name] = i
		}
	}
	i, ok := l.byName[name]
	if !ok {
		i, ok = l.byName[Fold(name)]
	}
	if !ok {
		return Entry{}
	}
	return l.entries[i]
}

// Read returns a blob. Errors other than ErrTooLarge and ErrNotVisible also stick.
func (t *Tree) Read(filePath string, entry Entry, most int64) ([]byte, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	if entry.Mode == Submodule {
		// Its id is that of another repository's commit.
		return nil, ErrNotVisible
	}
	data, ok := t.blobs[entry.ID]
	if !ok || int64(len(data)) > most {
		var err error
		if data, err = t.blob(entry.ID, most); err != nil {
			return nil, t.failRead(filePath, err)
		}
		if t.kept+len(data) <= keptBytes {
			t.blobs[entry.ID], t.kept = data, t.kept+len(data)
		}
	}
	if !t.Spend(limit.BytesRead, len(data)) {
		return nil, t.Err()
	}
	return data, nil
}

// blob waits for room before it reads a large one.
func (t *Tree) blob(id string, most int64) ([]byte, error) {
	if usual := int64(limit.SurfaceSize.Max); t.Stay != nil && most > usual {
		if data, err := t.source.Blob(id, usual); !errors.Is(err, ErrTooLarge) {
			return data, err
		} else if !t.Reserve(int(most)) {
			return nil, t.Err()
		}
	}
	return t.source.Blob(id, most)
}

func (t *Tree) failRead(filePath string, err error) error {
	if errors.Is(err, ErrTooLarge) || errors.Is(err, ErrNotVisible) {
		return err
	}
	if !errors.Is(err, limit.ErrExceeded) {
		err = fmt.Errorf("read %s: %w", filePath, err)
	}
	t.Fail(err)
	return err
}

// Walk visits every entry under a folder but the folders themselves.
func (t *Tree) Walk(folder, id string, visit func(path string, entry Entry)) {
	folders, entries := 0, 0
	var walk func(folder, id string, depth int)
	walk = func(folder, id string, depth int) {
		t.Descend(depth, &folders)
		for _, entry := range t.List(id) {
			if entries++; !t.Allows(limit.Entries, entries) {
				return
			}
			if entry.Mode == Folder {
				walk(Join(folder, entry.Name), entry.ID, depth+1)
			} else {
				visit(Join(folder, entry.Name), entry)
			}
		}
	}
	walk(folder, id, 0)
}

// Unreadable words an error from Read so that it completes the sentence "the file ...".
func Unreadable(err error, most int64) error {
	if errors.Is(err, ErrTooLarge) {
		return fmt.Errorf("is past the limit of %d MiB for its kind", most>>20)
	}
	return fmt.Errorf("is %w", err)
}
