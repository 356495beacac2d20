package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// An Attempt is an entry in the App's log of webhook deliveries. Those at one delivery share a GUID.
type Attempt struct {
	ID         int64
	GUID       string
	At         time.Time
	Redelivery bool
	// Status is 0 if there was no answer.
	Status        int
	Event, Action string
	Repo          int64
}

// AttemptsSince returns the log from a time on, oldest first, or as much of its end as 500 pages hold.
// GitHub's own filter is of no use: it takes a redirect for a success, and may miss a time-out.
func (a *App) AttemptsSince(ctx context.Context, since time.Time) ([]Attempt, error) {
	const mostPages = 500
	var all []Attempt
	older := func(a Attempt) bool { return a.At.Before(since) }
	read := func(at place) ([]*gh.HookDelivery, *gh.Response, error) {
		return a.asApp().Apps.ListHookDeliveries(ctx, &gh.ListCursorOptions{Cursor: at.cursor, After: at.after, PerPage: perPage})
	}
	err := eachPage(mostPages, read, func(page []*gh.HookDelivery) bool {
		for _, d := range page {
			all = append(all, Attempt{
				ID: d.GetID(), GUID: d.GetGUID(), At: d.GetDeliveredAt().Time, Redelivery: d.GetRedelivery(),
				Status: d.GetStatusCode(), Event: d.GetEvent(), Action: d.GetAction(), Repo: d.GetRepositoryID(),
			})
		}
		return len(page) > 0 && !older(all[len(all)-1])
	})
	if err != nil && !errors.Is(err, errCutShort) {
		return nil, fmt.Errorf("list webhook deliveries: %w", err)
	}
	all = slices.DeleteFunc(all, older)
	slices.SortFunc(all, func(a, b Attempt) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

// Payload returns what an attempt sent. It comes with no signature.
func (a *App) Payload(ctx context.Context, attempt int64) (json.RawMessage, error) {
	delivery, _, err := a.asApp().Apps.GetHookDelivery(ctx, attempt)
	if err != nil {
		return nil, fmt.Errorf("read webhook delivery %d: %w", attempt, explain(err))
	}
	return delivery.GetRequest().GetRawPayload(), nil
}

// Redeliver asks GitHub to make another attempt. It reports false if GitHub will not, as for one that is too old.
func (a *App) Redeliver(ctx context.Context, attempt int64) (accepted bool, err error) {
	_, _, err = a.asApp().Apps.RedeliverHookDelivery(ctx, attempt)
	switch {
	case isAccepted(err):
		return true, nil
	case IsUnavailable(err) || hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity):
		return false, nil
	}
	return false, fmt.Errorf("ask for webhook delivery %d again: %w", attempt, explain(err))
}
