package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// An Attempt is an entry in the App's log of webhook deliveries. Those at one delivery share a GUID.
type Attempt struct {
	ID         int64     `json:"id"`
	GUID       string    `json:"guid"`
	At         time.Time `json:"delivered_at"`
	Redelivery bool      `json:"redelivery"`
	// Status is 0 if there was no answer.
	Status int    `json:"status_code"`
	Event  string `json:"event"`
	Action string `json:"action"`
	Repo   int64  `json:"repository_id"`
}

const deliveriesPath = "app/hook/deliveries"

// AttemptsSince returns the log from a time on, oldest first, or as much of its end as 500 pages hold.
// GitHub's own filter is of no use: it takes a redirect for a success, and may miss a time-out.
func (a *App) AttemptsSince(ctx context.Context, since time.Time) ([]Attempt, error) {
	const mostPages = 500
	var all []Attempt
	older := func(a Attempt) bool { return a.At.Before(since) }
	err := eachPage(deliveriesPath, url.Values{}, mostPages, appPages[[]Attempt](ctx, a), func(page []Attempt) bool {
		all = append(all, page...)
		return len(page) > 0 && !older(page[len(page)-1])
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
	reply, _, err := asApp[struct {
		Request struct {
			Payload json.RawMessage `json:"payload"`
		} `json:"request"`
	}](ctx, a, http.MethodGet, fmt.Sprint(deliveriesPath, "/", attempt))
	if err != nil {
		return nil, fmt.Errorf("read webhook delivery %d: %w", attempt, err)
	}
	return reply.Request.Payload, nil
}

// Redeliver asks GitHub to make another attempt. It reports false if GitHub will not, as for one that is too old.
func (a *App) Redeliver(ctx context.Context, attempt int64) (accepted bool, err error) {
	_, _, err = asApp[struct{}](ctx, a, http.MethodPost, fmt.Sprint(deliveriesPath, "/", attempt, "/attempts"))
	switch {
	case isAccepted(err):
		return true, nil
	case IsUnavailable(err) || hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity):
		return false, nil
	}
	return false, fmt.Errorf("ask for webhook delivery %d again: %w", attempt, err)
}
