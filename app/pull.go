package app

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
)

// A PullRequest is what a scan needs of a pull request. Its snapshots read from the API as they are used.
type PullRequest struct {
	// Change is against the tip of the branch Target, and has no policy yet.
	Change detectors.Change
	// Repo is the repository's present "owner/name".
	Repo, Target string
	// DefaultBranch is the tip of that branch, which has the policy.
	DefaultBranch detectors.Snapshot
	Author        string
	ByBot         bool
}

// PullRequest reads a pull request of the repository "owner/name" as the server does.
func (c *Client) PullRequest(ctx context.Context, repo string, number int) (*PullRequest, error) {
	if err := checkRepoName(repo); err != nil {
		return nil, err
	}
	pull, err := c.readPull(ctx, repo, number)
	if github.IsFinal(err) {
		return nil, fmt.Errorf("%w; a private repository needs a classic token with the scope repo, "+
			"or a fine-grained one that includes it and may read Contents and Pull requests", err)
	}
	return explainToken(pull, err)
}

func (c *Client) readPull(ctx context.Context, name string, number int) (*PullRequest, error) {
	overview, err := c.api.Repo(gate.Repo{Name: name}).Overview(ctx)
	if err != nil {
		return nil, err
	}
	repo := c.api.Repo(gate.Repo{ID: overview.ID, Name: overview.FullName})
	pull, err := repo.Pull(ctx, number)
	if err != nil {
		return nil, err
	}
	if pull.Merged {
		return nil, fmt.Errorf("pull request %d is merged: in a clone, scan its merge commit with --base and --head", number)
	}
	target, err := repo.Tip(ctx, pull.Target())
	if err != nil {
		return nil, err
	}
	trunk, err := repo.Tip(ctx, overview.DefaultBranch)
	if err != nil {
		return nil, err
	}
	read := &PullRequest{Repo: overview.FullName, Target: pull.Target(), Author: pull.User.Login, ByBot: !pull.User.Person().Human}
	if read.DefaultBranch, err = repo.Reader().Snapshot(ctx, trunk); err != nil {
		return nil, err
	}
	if read.Change, err = repo.Reader().Change(ctx, target, pull.Head.SHA); err != nil {
		return nil, err
	}
	read.Change.Releases = repo.Releases()
	return read, nil
}
