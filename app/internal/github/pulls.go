package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// A Pull is the current state of a pull request.
type Pull struct {
	Number int    `json:"number"`
	State  string `json:"state"`
	Title  string `json:"title"`
	User   User   `json:"user"`
	Head   Branch `json:"head"`
	Base   Branch `json:"base"`
	Merged bool   `json:"merged"`
	// MergeCommitSHA is the base's new tip if Merged. Until then it names a test merge, or nothing.
	MergeCommitSHA string `json:"merge_commit_sha"`
	// MergedBy is absent from listings.
	MergedBy User `json:"merged_by"`
	// Stack.Base is empty unless the pull request is stacked.
	Stack struct {
		Base Branch `json:"base"`
	} `json:"stack"`
}

// Target returns the branch that the pull request's content ends up in.
func (p Pull) Target() string { return cmp.Or(p.Stack.Base.Ref, p.Base.Ref) }

// A Branch is one end of a pull request. Repo is empty for a deleted fork.
type Branch struct {
	Ref  string `json:"ref"`
	SHA  string `json:"sha"`
	Repo struct {
		ID            int64  `json:"id"`
		DefaultBranch string `json:"default_branch"`
	} `json:"repo"`
}

// Pull reads a pull request.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	pull, _, err := get[Pull](ctx, r, r.path(fmt.Sprintf("pulls/%d", number)))
	switch {
	case err != nil:
	case pull.Number != number || !IsObjectID(pull.Head.SHA) || pull.Base.Ref == "":
		err = errors.New("the reply lacks its number, head or base")
	case pull.Base.Repo.ID != 0 && pull.Base.Repo.ID != r.ID:
		err = ErrNameReused
	}
	if err != nil {
		return Pull{}, fmt.Errorf("read pull request %d: %w", number, err)
	}
	return pull, nil
}

// PullsOf returns the pull requests that contain a commit or were merged as it. GitHub leaves out open ones from forks.
func (r *Repo) PullsOf(ctx context.Context, commit string) ([]Pull, error) {
	type listed struct {
		Pull
		MergedAt string `json:"merged_at"` // listings have this in place of "merged"
	}
	all, err := list[listed](ctx, r, r.path("commits/"+url.PathEscape(commit)+"/pulls"), url.Values{})
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("list pull requests of %s: %w", commit, err)
	}
	var pulls []Pull
	for _, pull := range all {
		// The listing covers the fork network, so it can hold another repository's numbers.
		if base := pull.Base.Repo.ID; base == 0 || base == r.ID {
			pull.Merged = pull.Merged || pull.MergedAt != ""
			pulls = append(pulls, pull.Pull)
		}
	}
	return pulls, nil
}

// OpenPulls returns the open pull requests, the latest to be updated first.
func (r *Repo) OpenPulls(ctx context.Context) ([]Pull, error) {
	pulls, err := list[Pull](ctx, r, r.path("pulls"), url.Values{"state": {"open"}, "sort": {"updated"}, "direction": {"desc"}})
	if err != nil {
		return nil, fmt.Errorf("list open pull requests: %w", err)
	}
	return pulls, nil
}

// DismissedReviews returns the ids of a pull request's reviews that have been dismissed.
func (r *Repo) DismissedReviews(ctx context.Context, pull int) (ids []int64, err error) {
	reviews, err := collect(func(at place) ([]*gh.PullRequestReview, *gh.Response, error) {
		return r.api().PullRequests.ListReviews(ctx, r.owner(), r.name(), pull, new(at.numbered()))
	})
	if err != nil {
		return nil, fmt.Errorf("list the reviews of pull request %d: %w", pull, err)
	}
	for _, review := range reviews {
		if strings.EqualFold(review.GetState(), "dismissed") {
			ids = append(ids, review.GetID())
		}
	}
	return ids, nil
}
