package app

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A PullRequest is what a scan needs of a pull request. Its snapshots read from the API as they are used.
type PullRequest struct {
	// Change is against the tip of the branch Target, and has no policy yet.
	Change detectors.Change
	// Repo is the repository's present "owner/name".
	Repo, Target string
	// Head is the id of its commit.
	Head string
	// DefaultBranch is the tip of that branch, which has the policy.
	DefaultBranch detectors.Snapshot
	Author        string
	ByBot         bool

	pushers func(context.Context) ([]gate.Person, error)
}

// ForAuthors returns a policy as it applies to the pull request: strict if `strict_for` names its author, or anyone whom
// GitHub's log shows to have pushed. GitHub keeps no such log of a fork, whose pushers only the server hears of.
func (p *PullRequest) ForAuthors(ctx context.Context, applied *policy.Policy) (*policy.Policy, error) {
	if applied = applied.ForAuthor(p.Author, p.ByBot); len(applied.StrictFor) == 0 || p.pushers == nil {
		return applied, nil
	}
	pushers, err := p.pushers(ctx)
	for _, pusher := range pushers {
		applied = applied.ForAuthor(pusher.Login, !pusher.Human)
	}
	return explainToken(applied, err)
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
	read := &PullRequest{Repo: overview.FullName, Target: pull.Target(), Head: pull.Head.SHA, Author: pull.User.Login, ByBot: !pull.User.Person().Human}
	if read.DefaultBranch, err = repo.Reader().Snapshot(ctx, trunk); err != nil {
		return nil, err
	}
	if read.Change, err = repo.Reader().Change(ctx, target, pull.Head.SHA); err != nil {
		return nil, err
	}
	read.Change.Releases = repo.ActionVersions()
	if pull.Head.Repo.ID == repo.ID {
		read.pushers = func(ctx context.Context) ([]gate.Person, error) { return repo.Pushers(ctx, pull.Head.Ref) }
	}
	return read, nil
}
