package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/worktree"
	"github.com/holdgate/holdgate/detectors"
)

// accepted has, for a repository's git folder, the ids of the findings outside version control that its user has accepted.
const accepted state.Kind[[]string] = "accepted"

// Staged selects what a commit would change in base. index is optional: the file that git has given a hook in place of the usual one.
func Staged(ctx context.Context, repo *gitrepo.Repo, dir, index, base string) (*Source, error) {
	layout, err := repo.Layout(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(index); index != "" && err != nil {
		return nil, fmt.Errorf("read GIT_INDEX_FILE: %w", err)
	}
	return over(repo, base, "what is staged", func(detectors.Snapshot) (detectors.Snapshot, error) {
		empty, _ := repo.SnapshotAt("") // which needs no read
		return worktree.Staged(ctx, cmp.Or(index, filepath.Join(layout.GitDir, "index")), empty)
	})
}

// A checkout is what is on disk, with what its user has accepted there.
type checkout struct {
	*worktree.Checkout
	key      string
	accepted []string
}

// Worktree selects all that differs between base and the checkout that dir is in.
func Worktree(ctx context.Context, repo *gitrepo.Repo, dir, base string) (*Source, error) {
	layout, err := repo.Layout(dir)
	if err != nil {
		return nil, err
	}
	// The worktrees of a repository share its hooks and settings, but each has its own ignored files.
	c := &checkout{key: layout.CommonDir}
	if c.accepted, err = accepted.Load(c.key); err != nil {
		return nil, err
	}
	s, err := over(repo, base, "the worktree", func(target detectors.Snapshot) (_ detectors.Snapshot, err error) {
		c.Checkout, err = worktree.Read(ctx, layout, target)
		return c.Checkout, err
	})
	if err == nil {
		s.checkout = c
	}
	return s, err
}

// IsAcceptable reports whether a finding of the source holds something outside version control.
func (s *Source) IsAcceptable(f detectors.Finding) bool {
	return s.checkout != nil && f.Hold && s.checkout.IsPrivate(f.Path)
}

func (s *Source) isAccepted(f detectors.Finding) bool {
	return s.IsAcceptable(f) && slices.Contains(s.checkout.accepted, f.ID)
}

// Accept has later scans of the worktree leave out some acceptable findings, for as long as those stay the same.
func (s *Source) Accept(findings []detectors.Finding) error {
	for _, f := range findings {
		s.checkout.accepted = append(s.checkout.accepted, f.ID)
	}
	return accepted.Save(s.checkout.key, s.checkout.accepted)
}
