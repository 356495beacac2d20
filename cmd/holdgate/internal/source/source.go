// Package source gets a change ready to be judged. It reads one from commits, a patch, a checkout
// or a pull request, and gives it the policy that applies.
package source

import (
	"context"
	"fmt"
	"slices"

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
	// Power is optional, and as for AtPower.
	Power detectors.Power

	// repoName is "owner/name", or empty if that is not known.
	repoName string
	pull     *app.PullRequest
	checkout *checkout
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
		worktree.RevealPaths(report)
	}
	return AtPower(report, s.Power).Without(s.isAccepted), nil
}

// AtPower leaves out what is known to run with less than some power, which may be empty.
func AtPower(report *detectors.Report, least detectors.Power) *detectors.Report {
	order := []detectors.Power{detectors.Contained, detectors.Privileged, detectors.Workstation}
	return report.Without(func(f detectors.Finding) bool {
		return f.Power != "" && slices.Index(order, f.Power) < slices.Index(order, least)
	})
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

// Between selects the difference of two revisions, whatever their history.
func Between(repo *gitrepo.Repo, from, to string) (*Source, error) {
	head, err := repo.SnapshotAt(to)
	if err != nil {
		return nil, err
	}
	return over(repo, from, gitrepo.ShortName(to), func(detectors.Snapshot) (detectors.Snapshot, error) { return head, nil })
}

// over compares a head directly with a revision.
func over(repo *gitrepo.Repo, base, name string, readHead func(base detectors.Snapshot) (detectors.Snapshot, error)) (*Source, error) {
	target, err := repo.SnapshotAt(base)
	if err != nil {
		return nil, err
	}
	head, err := readHead(target)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return &Source{
		Change:   detectors.Change{Bases: []detectors.Snapshot{target}, Head: head, Target: target},
		Subject:  name + " against " + gitrepo.ShortName(base),
		repoName: repo.Name(),
	}, nil
}
