package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// ActiveInstallations returns the ids of the App's installations that are not suspended.
func (a *App) ActiveInstallations(ctx context.Context) (ids []int64, err error) {
	read := func(at place) ([]*gh.Installation, *gh.Response, error) {
		return a.asApp().Apps.ListInstallations(ctx, new(at.numbered()))
	}
	err = eachPage(maxPages, read, func(page []*gh.Installation) bool {
		for _, installation := range page {
			if installation.GetSuspendedAt().IsZero() {
				ids = append(ids, installation.GetID())
			}
		}
		return true
	})
	if err != nil {
		return ids, fmt.Errorf("list installations: %w", err)
	}
	return ids, nil
}

// InstalledOn returns the repositories that an installation covers, less those that are archived and so take no checks.
func (a *App) InstalledOn(ctx context.Context, installation int64) ([]gate.Repo, error) {
	type page struct {
		counted
		Repositories []Overview `json:"repositories"`
	}
	outside := a.Repo(gate.Repo{Installation: installation})
	read := func() ([]Overview, error) {
		return listIn(ctx, outside, "installation/repositories", url.Values{}, func(p page) ([]Overview, *int) {
			if p.Repositories == nil {
				return nil, nil // a total of none is too little to give up every repository on
			}
			return p.Repositories, p.Total
		})
	}
	listed, err := read()
	if IsUnauthorized(err) { // the token has been dropped, and only signing in again tells why
		listed, err = read()
	}
	switch {
	case a.isShutOut(ctx, installation, err):
		err = ErrShutOut
	case errors.Is(err, errEmptyReply): // a list that is withheld
		err = fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	if err != nil {
		return nil, fmt.Errorf("list the repositories of installation %d: %w", installation, err)
	}
	var repos []gate.Repo
	for _, overview := range listed {
		if !overview.Archived {
			repos = append(repos, overview.through(installation))
		}
	}
	return repos, nil
}

// isShutOut asks about a suspension, since a 403 has many causes.
func (a *App) isShutOut(ctx context.Context, installation int64, cause error) bool {
	if signInStatus(cause) != http.StatusForbidden && !hasStatus(cause, http.StatusForbidden) {
		return signInStatus(cause) == http.StatusNotFound
	}
	found, _, err := a.asApp().Apps.GetInstallation(ctx, installation)
	return err == nil && !found.GetSuspendedAt().IsZero()
}
