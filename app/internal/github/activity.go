package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/holdgate/holdgate/app/internal/gate"
)

type activity struct {
	Type  string `json:"activity_type"`
	After string `json:"after"`
	Actor User   `json:"actor"`
}

// Pushers returns those who, by the activity log, have pushed to one of the repository's own branches.
func (r *Repo) Pushers(ctx context.Context, branch string) ([]gate.Person, error) {
	return r.pushersBackTo(ctx, branch, "", maxPages)
}

// PushersSince is Pushers back to when the branch was at a commit. It may never have been,
// as with one in the middle of a push, so the search ends at the latest thousand pushes.
func (r *Repo) PushersSince(ctx context.Context, branch, commit string) ([]gate.Person, error) {
	const mostPages = 10
	pushers, err := r.pushersBackTo(ctx, branch, commit, mostPages)
	if errors.Is(err, errCutShort) {
		return pushers, nil
	}
	return pushers, err
}

func (r *Repo) pushersBackTo(ctx context.Context, branch, commit string, mostPages int) (pushers []gate.Person, err error) {
	query := url.Values{"ref": {"refs/heads/" + branch}}
	err = eachPage(mostPages, pagesAt[[]activity](ctx, r, r.path("activity"), query), func(page []activity) bool {
		for _, activity := range page {
			if commit != "" && activity.After == commit {
				return false
			}
			// Whoever merges a branch often deletes it, and the next change may take the same name.
			if activity.Type != "branch_deletion" {
				pushers = append(pushers, activity.Actor.Person())
			}
		}
		return true
	})
	if noLog := errors.Is(err, ErrNotFound) && pushers == nil; err != nil && !noLog { // older servers keep none
		return pushers, fmt.Errorf("read the activity of branch %q: %w", branch, err)
	}
	return pushers, nil
}
