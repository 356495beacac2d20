package gitrepo

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/holdgate/holdgate/detectors"
)

// Snapshot returns the files of a commit.
func (r *Repo) Snapshot(commit *Commit) detectors.Snapshot {
	return snapshot{objects: r.objects, root: commit.tree}
}

// emptyTree is one that git knows without storing it.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// SnapshotAt returns the files of a revision. HEAD has none before the first commit, and neither has "".
func (r *Repo) SnapshotAt(revision string) (detectors.Snapshot, error) {
	commit, err := r.Resolve(revision)
	if revision == "" || revision == "HEAD" && errors.Is(err, ErrNoCommit) {
		return snapshot{objects: r.objects, root: plumbing.NewHash(emptyTree)}, nil
	} else if err != nil {
		return nil, err
	}
	return r.Snapshot(commit), nil
}

// folderSize has room for some 200,000 entries.
const folderSize = 12 << 20

type snapshot struct {
	objects *objectStore
	root    plumbing.Hash
}

func (s snapshot) Root() string { return s.root.String() }

func (s snapshot) Blob(ctx context.Context, id string, limit int64) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s.objects.readKind(plumbing.BlobObject, plumbing.NewHash(id), limit)
}

func (s snapshot) Tree(ctx context.Context, id string) ([]detectors.Entry, error) {
	if err := ctx.Err(); err != nil || id == emptyTree {
		return nil, err
	}
	data, err := s.objects.readKind(plumbing.TreeObject, plumbing.NewHash(id), folderSize)
	if errors.Is(err, detectors.ErrTooLarge) {
		return nil, fmt.Errorf("%w: %d MiB for the entries of one folder", detectors.ErrLimit, folderSize>>20)
	} else if err != nil {
		return nil, err
	}
	entries, ok := parseTree(data)
	if !ok {
		return nil, fmt.Errorf("tree %s is malformed: run `git fsck`", id)
	}
	return entries, nil
}

// parseTree decodes rows of "MODE NAME\x00ID", whatever the names are.
func parseTree(data []byte) (entries []detectors.Entry, ok bool) {
	entries = slices.Grow(entries, len(data)/40)
	var id [2 * idSize]byte
	for len(data) > 0 {
		label, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(label), " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(name) == 0 || int64(len(rest)) < idSize {
			return nil, false
		}
		hex.Encode(id[:], rest[:idSize])
		entries = append(entries, detectors.Entry{Name: name, Mode: CanonicalMode(uint32(mode)), ID: string(id[:])})
		data = rest[idSize:]
	}
	return entries, true
}

// CanonicalMode returns the mode that git acts on when it reads any spelling of one.
func CanonicalMode(mode uint32) detectors.Mode {
	const typeBits, regular, ownerExecutes = 0o170000, 0o100000, 0o100
	switch kind := detectors.Mode(mode & typeBits); {
	case kind == regular && mode&ownerExecutes != 0:
		return detectors.ModeExecutable
	case kind == regular:
		return detectors.ModeFile
	case kind == detectors.ModeTree, kind == detectors.ModeSymlink:
		return kind
	default:
		return detectors.ModeSubmodule
	}
}

// Walk visits every entry of a snapshot but its folders.
func Walk(ctx context.Context, s detectors.Snapshot, visit func(path string, entry detectors.Entry)) error {
	for folders := []detectors.Entry{{ID: s.Root()}}; len(folders) > 0; folders = folders[1:] {
		entries, err := s.Tree(ctx, folders[0].ID)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if name := folders[0].Name + entry.Name; entry.Mode == detectors.ModeTree {
				folders = append(folders, detectors.Entry{Name: name + "/", ID: entry.ID})
			} else {
				visit(name, entry)
			}
		}
	}
	return nil
}
