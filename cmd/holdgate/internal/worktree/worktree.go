// Package worktree reads a checkout from disk as a snapshot. It follows no link, opens no special
// file, and trusts no time stamp in git's index.
package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/overlay"
	"github.com/holdgate/holdgate/detectors"
)

const maxFileSize = 64 << 20

// A Checkout is a detectors.Snapshot of what is on disk.
type Checkout struct {
	*overlay.Overlay
	layout gitrepo.Layout
	// sparse has every staged path, and is true of those that git leaves off the disk on purpose.
	sparse map[string]bool
	// private has the paths that are outside version control: those in git's folder, and those that it ignores and does not track.
	private map[string]bool
	// ignored has the ignored files that nothing is known to act on.
	ignored map[string]bool
}

// Read lays a checkout over base.
func Read(ctx context.Context, layout gitrepo.Layout, base detectors.Snapshot) (*Checkout, error) {
	c := &Checkout{
		Overlay: overlay.New(base), layout: layout,
		sparse: map[string]bool{}, private: map[string]bool{}, ignored: map[string]bool{},
	}
	// What cannot be read of the index only makes absent files count as removed.
	staged, _ := readIndex(filepath.Join(layout.GitDir, "index"))
	for _, entry := range staged {
		c.sparse[strings.TrimSuffix(entry.Name, "/")] = entry.SkipWorktree
	}
	if err := c.walk(ctx, "", base.Root(), excludes(layout)); err != nil {
		return nil, err
	}
	if err := c.addGitFolder(ctx); err != nil {
		return nil, err
	}
	return c, c.keepReached(ctx)
}

// IsPrivate reports whether a path is outside version control.
func (c *Checkout) IsPrivate(path string) bool { return c.private[path] }

// walk reads a folder, which in the base is the tree with that id, if there is one.
func (c *Checkout) walk(ctx context.Context, folder, id string, rules ignoreRules) error {
	dir := filepath.Join(c.layout.Top, folder)
	if id == "" && rules.skip(folder) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if rules = rules.within(dir, folder, entries); id == "" && rules.isVirtualenv(folder, entries) {
		return nil
	}
	tracked, err := c.keepPresent(ctx, folder, id, entries)
	for _, entry := range entries {
		if err != nil {
			return err
		}
		name, old := path.Join(folder, entry.Name()), tracked[entry.Name()]
		switch _, isStaged := c.sparse[name]; {
		case entry.Name() == ".git", entry.IsDir() && old.Mode == detectors.ModeSubmodule:
		case entry.IsDir():
			err = c.walk(ctx, name, old.ID, rules)
		case old.Exists() || isStaged || !rules.match(name, false):
			err = c.add(ctx, name, old)
		case detectors.IsSurface(name):
			c.private[name], err = true, c.add(ctx, name, old)
		default:
			c.private[name], err = true, c.addIgnored(ctx, name, entry.Type())
		}
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

// keepPresent returns the entries of a base's folder that are still on disk as the same kind, and removes the others.
func (c *Checkout) keepPresent(ctx context.Context, folder, id string, onDisk []fs.DirEntry) (map[string]overlay.File, error) {
	kept := map[string]overlay.File{}
	if id == "" {
		return kept, nil
	}
	entries, err := c.Tree(ctx, id)
	for i := 0; i < len(entries) && err == nil; i++ {
		entry, name := entries[i], path.Join(folder, entries[i].Name)
		at, present := slices.BinarySearchFunc(onDisk, entry.Name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		switch {
		case present && onDisk[at].IsDir() == (entry.Mode == detectors.ModeTree || entry.Mode == detectors.ModeSubmodule):
			kept[entry.Name] = overlay.File{Mode: entry.Mode, ID: entry.ID}
		case !present && c.sparse[name]:
		case entry.Mode == detectors.ModeTree:
			_, err = c.keepPresent(ctx, name, entry.ID, nil)
		default:
			err = c.Set(ctx, name, overlay.File{})
		}
	}
	return kept, err
}

// add reads a file of the checkout, which in the base is old.
func (c *Checkout) add(ctx context.Context, name string, old overlay.File) error {
	file, err := c.read(filepath.Join(c.layout.Top, name), old)
	if err != nil || file == old {
		return err
	}
	return c.Set(ctx, name, file)
}

// read returns a file as git would record it. One that differs from old only by CRLF is old.
func (c *Checkout) read(name string, old overlay.File) (overlay.File, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return overlay.File{}, err
	}
	mode := gitrepo.CanonicalMode(0o100000 | uint32(info.Mode().Perm()))
	if runtime.GOOS == "windows" && old.Exists() {
		mode = old.Mode
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(name)
		return overlay.File{Mode: detectors.ModeSymlink, ID: c.AddBlob([]byte(filepath.ToSlash(target)))}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return overlay.File{Mode: mode, ID: c.AddHidden(fmt.Sprint(info.Mode(), info.Size(), info.ModTime()))}, nil
	}
	data, err := os.ReadFile(name)
	isOld := func(data []byte) bool { return plumbing.ComputeHash(plumbing.BlobObject, data).String() == old.ID }
	if old.Exists() && (isOld(data) || isOld(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))) {
		return overlay.File{Mode: mode, ID: old.ID}, err
	}
	return overlay.File{Mode: mode, ID: c.AddBlob(data)}, err
}
