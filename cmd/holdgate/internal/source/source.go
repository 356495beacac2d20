// Package source gets a change ready to be judged. It reads one from commits, a patch, a checkout
// or a pull request, and gives it the policy that applies.
package source

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/worktree"
	"github.com/holdgate/holdgate/detectors"
)

// A Source is a change, with what the place it came from adds to a scan of it.
type Source struct {
	// Change has no Target if it is a patch by itself.
	Change detectors.Change
	// Subject says what is judged, such as "HEAD against main".
	Subject string

	// repoName is "owner/name", or empty if that is not known.
	repoName string
	pull     *app.PullRequest
	checkout *worktree.Checkout
	// misreadings are other changes that the same patch can be taken for.
	misreadings []detectors.Change
}

// Scan judges the change.
func (s *Source) Scan(ctx context.Context) (*detectors.Report, error) {
	report, err := detectors.Scan(ctx, s.Change)
	if err != nil {
		return nil, err
	}
	if report.Verdict == detectors.Pass {
		if err := s.checkUnambiguous(ctx); err != nil {
			return nil, err
		}
	}
	if s.checkout != nil {
		if err := s.checkout.Reveal(ctx, report); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// Commits selects what head would bring into base, or into the default branch if base is empty.
func Commits(ctx context.Context, repo *gitrepo.Repo, base, head string) (*Source, error) {
	headCommit, err := repo.Resolve(head)
	if err != nil {
		return nil, err
	}
	if base == "" {
		if base, err = repo.DefaultBranch(); err != nil {
			return nil, err
		}
	}
	target, err := repo.Resolve(base)
	if err != nil {
		return nil, err
	}
	s := &Source{
		Change:   detectors.Change{Head: repo.Snapshot(headCommit), Target: repo.Snapshot(target)},
		Subject:  gitrepo.ShortName(head) + " against " + gitrepo.ShortName(base),
		repoName: repo.Name(),
	}
	mergeBases, err := repo.MergeBases(ctx, target, headCommit)
	if err != nil {
		return nil, fmt.Errorf("compare %s: %w", s.Subject, err)
	}
	if mergeBases[0] == headCommit {
		s.Subject += ", which already has all its commits"
	}
	for _, commit := range mergeBases {
		s.Change.Bases = append(s.Change.Bases, repo.Snapshot(commit))
	}
	return s, nil
}

// Worktree selects all that differs between base and the checkout that dir is in.
func Worktree(ctx context.Context, repo *gitrepo.Repo, dir, base string) (*Source, error) {
	layout, err := repo.Layout(dir)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Resolve(base)
	if err != nil {
		return nil, err
	}
	target := repo.Snapshot(commit)
	checkout, err := worktree.Read(ctx, layout, target)
	if err != nil {
		return nil, fmt.Errorf("read the worktree: %w", err)
	}
	return &Source{
		Change:   detectors.Change{Bases: []detectors.Snapshot{target}, Head: checkout, Target: target},
		Subject:  "the worktree against " + gitrepo.ShortName(base),
		repoName: repo.Name(),
		checkout: checkout,
	}, nil
}
