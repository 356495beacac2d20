package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/overlay"
	"github.com/holdgate/holdgate/detectors"
)

// readIndex returns all that git has staged, or else an error with as much as could be read.
func readIndex(file string) ([]*index.Entry, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var staged index.Index
	err = index.NewDecoder(bytes.NewReader(data)).Decode(&staged)
	isSparse := slices.ContainsFunc(staged.Entries, func(e *index.Entry) bool { return detectors.Mode(e.Mode) == detectors.ModeTree })
	switch {
	case errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(data, make([]byte, 20)): // index.skipHash
	case errors.Is(err, index.ErrUnknownExtension) && isSparse:
	case errors.Is(err, index.ErrUnknownExtension):
		return staged.Entries, fmt.Errorf("%s is split, or of a form that holdgate cannot read: run `git update-index --no-split-index`", file)
	case err != nil:
		return staged.Entries, fmt.Errorf("read %s: %w", file, err)
	}
	return staged.Entries, nil
}

// Staged returns what a commit would have, by an index file. empty is a snapshot of the repository that has no files.
func Staged(ctx context.Context, file string, empty detectors.Snapshot) (detectors.Snapshot, error) {
	entries, err := readIndex(file)
	staged := overlay.New(empty)
	for _, e := range entries {
		switch {
		case err != nil:
		case e.Stage != 0:
			err = fmt.Errorf("%s has a conflict: resolve it and stage it", e.Name)
		case !e.IntentToAdd:
			err = staged.Set(ctx, strings.TrimSuffix(e.Name, "/"), overlay.File{Mode: gitrepo.CanonicalMode(uint32(e.Mode)), ID: e.Hash.String()})
		}
	}
	return staged, err
}
