package reconcile

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/detectors"
)

// anyFindingOnTheWay reports whether any one of the commits that a branch has gained has a finding, whatever they add up to.
// Each may be the new merge base of a pull request that was built on it, and so change what that brings.
func (p *pass) anyFindingOnTheWay(ctx context.Context, r rules, from, to string) (bool, error) {
	const mostScans = 20 // past which it is no dearer to judge the pull requests
	if found, err := p.anyFinding(ctx, r, from, to); err != nil || found || from == to {
		return found, err
	}
	commits, err := p.repo.CommitsBetween(ctx, from, to)
	if errors.Is(err, detectors.ErrLimit) || len(commits) > mostScans {
		return true, nil
	}
	for _, commit := range commits {
		if len(commit.Parents) != 1 {
			continue // a merge brings what its own commits do
		}
		if found, err := p.anyFinding(ctx, r, commit.Parents[0], commit.ID); err != nil || found {
			return found, err
		}
	}
	return false, err
}
