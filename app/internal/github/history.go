package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/holdgate/holdgate/detectors"
)

// IsAncestor reports whether a commit is descendant or lies in its history. A commit that GitHub does not have is no ancestor.
func (r *Repo) IsAncestor(ctx context.Context, commit, descendant string) (bool, error) {
	if commit == descendant {
		return true, nil
	}
	return r.Reader().isAncestorOfAny(ctx, commit, []string{descendant})
}

// A Commit is a place in history.
type Commit struct {
	ID      string
	Parents []string
}

// CommitsBetween returns git's base..head, oldest first. The error wraps ErrNotFound if the two
// share no history, and detectors.ErrLimit if there are more than 10,000 commits.
func (r *Repo) CommitsBetween(ctx context.Context, base, head string) ([]Commit, error) {
	const mostCommits = 10_000
	compared, err := r.Reader().compare(ctx, base, head)
	if err != nil {
		return nil, err
	}
	if compared.TotalCommits > mostCommits {
		return nil, fmt.Errorf("%w: 10,000 commits between %s and %s", detectors.ErrLimit, base, head)
	}
	listed := compared.Commits
	if len(listed) < compared.TotalCommits {
		path := r.path("compare/" + url.PathEscape(base) + "..." + url.PathEscape(head))
		type page struct {
			Commits []listedCommit `json:"commits"`
		}
		listed, err = listIn(ctx, r, path, url.Values{}, func(p page) ([]listedCommit, *int) { return p.Commits, &compared.TotalCommits })
		if err != nil {
			return nil, fmt.Errorf("list the commits between %s and %s: %w", base, head, err)
		}
	}
	commits := make([]Commit, len(listed))
	for i, commit := range listed {
		commits[i].ID = commit.SHA
		for _, parent := range commit.Parents {
			commits[i].Parents = append(commits[i].Parents, parent.SHA)
		}
	}
	return commits, nil
}

// DirectChange returns what replacing the files of the commit from with those of the commit to would do,
// however their histories are related. An empty from has no files. The caller adds the policy.
func (r *Reader) DirectChange(ctx context.Context, from, to string) (detectors.Change, error) {
	var hunks detectors.Hunks
	if from != "" {
		// GitHub's hunks start from the merge base, so they describe this change only if it is a step forward.
		compared, err := r.compare(ctx, from, to)
		if err == nil && compared.MergeBase.SHA == from {
			hunks = compared
		} else if err != nil && !errors.Is(err, ErrNotFound) {
			return detectors.Change{}, err
		}
	}
	after, err := r.Snapshot(ctx, to)
	if err != nil {
		return detectors.Change{}, err
	}
	if from == "" {
		return detectors.Change{Head: after, Bases: []detectors.Snapshot{snapshot{r, emptyTree}}}, nil
	}
	before, err := r.Snapshot(ctx, from)
	if err != nil {
		return detectors.Change{}, err
	}
	r.target = before.Root()
	return detectors.Change{Target: before, Head: after, Bases: []detectors.Snapshot{before}, Hunks: hunks}, nil
}

// MergeBase returns the commit at which two histories part, or "" if they share none.
func (r *Repo) MergeBase(ctx context.Context, base, head string) (string, error) {
	compared, err := r.Reader().compare(ctx, base, head)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return compared.MergeBase.SHA, nil
}
