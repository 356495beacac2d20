package gitrepo

import (
	"errors"
	"path/filepath"
)

// A Layout says where the parts of a checkout are. GitDir and CommonDir differ in a linked worktree.
type Layout struct{ Top, GitDir, CommonDir string }

// Layout finds the checkout that dir, with which the repository was opened, is in.
func (r *Repo) Layout(dir string) (Layout, error) {
	top, err := filepath.Abs(dir)
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	for ; err == nil && top != r.gitDir && top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(top, ".git") {
			return Layout{top, r.gitDir, r.commonDir}, nil
		}
	}
	return Layout{}, errors.Join(err, errors.New("no files are checked out here: name a checkout with --repo, or a commit with --head"))
}

// FindTop returns the top folder of the checkout that a path is in, or "". The path need not exist, and may be in git's own folder.
func FindTop(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if exists(path, ".git") {
			return path
		}
	}
	return ""
}
