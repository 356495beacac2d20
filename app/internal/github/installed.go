package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// ErrShutOut is returned, wrapped, for an installation that has been suspended or deleted.
var ErrShutOut = errors.New("suspended or uninstalled")

// ErrNameReused is returned, wrapped, where a reply shows that a repository's name has passed to another.
var ErrNameReused = errors.New("the name now belongs to another repository")

// IsUnavailable reports whether GitHub refuses a call for good, or does not implement it.
func IsUnavailable(err error) bool {
	return IsFinal(err) || hasStatus(err, http.StatusNotImplemented) || hasStatus(err, http.StatusMethodNotAllowed)
}

// MayMeanLoss reports whether an error is of a kind that a repository gives once it has moved, or the App has lost it.
func MayMeanLoss(err error) bool {
	status := signInStatus(err)
	return status == http.StatusNotFound || status == http.StatusForbidden || IsFinal(err) || IsUnauthorized(err) || errors.Is(err, ErrNameReused)
}

// signInStatus returns the status with which GitHub refused an installation its token, or 0.
func signInStatus(err error) int {
	if signIn, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && signIn.Response != nil && !isLimited(err) {
		return signIn.Response.StatusCode
	}
	return 0
}

// asApp makes one request as the App itself, and reads the reply into a T.
func asApp[T any](ctx context.Context, a *App, method, path string) (T, *gh.Response, error) {
	var reply T
	client := a.newClient(a.signer)
	request, err := client.NewRequest(method, path, nil)
	if err != nil {
		return reply, nil, err
	}
	response, err := client.Do(ctx, request, &reply)
	return reply, response, explain(err)
}

type appInstallation struct {
	ID          int64  `json:"id"`
	SuspendedAt string `json:"suspended_at"`
}

// ActiveInstallations returns the ids of the App's installations that are not suspended.
func (a *App) ActiveInstallations(ctx context.Context) (ids []int64, err error) {
	for page := 1; page != 0; {
		listed, response, err := asApp[[]appInstallation](ctx, a, http.MethodGet, "app/installations?per_page=100&page="+strconv.Itoa(page))
		if err != nil {
			return ids, fmt.Errorf("list installations: %w", err)
		}
		for _, installation := range listed {
			if installation.SuspendedAt == "" {
				ids = append(ids, installation.ID)
			}
		}
		page = response.NextPage
	}
	return ids, nil
}

// InstalledOn returns the repositories that an installation covers, less those that are archived and so take no checks.
func (a *App) InstalledOn(ctx context.Context, installation int64) ([]gate.Repo, error) {
	type page struct {
		Repositories []Overview `json:"repositories"`
	}
	outside, absent := a.Repo(gate.Repo{Installation: installation}), false
	read := func() ([]Overview, error) {
		return listIn(ctx, outside, "installation/repositories", url.Values{}, func(p page) []Overview {
			absent = p.Repositories == nil
			return p.Repositories
		})
	}
	listed, err := read()
	if IsUnauthorized(err) { // the token has been dropped, and only signing in again tells why
		listed, err = read()
	}
	switch {
	case a.isShutOut(ctx, installation, err):
		err = ErrShutOut
	case err == nil && absent: // which must not pass for an empty list
		err = fmt.Errorf("%w: the reply has no list", ErrNotFound)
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
	found, _, err := asApp[appInstallation](ctx, a, http.MethodGet, fmt.Sprint("app/installations/", installation))
	return err == nil && found.SuspendedAt != ""
}

func (o Overview) through(installation int64) gate.Repo {
	return gate.Repo{ID: o.ID, Installation: installation, Name: o.FullName, DefaultBranch: o.DefaultBranch, URL: o.URL}
}

// Describe returns the repository as GitHub has it now, following a rename. What the reply leaves out is empty.
// One that is archived counts as not found.
func (r *Repo) Describe(ctx context.Context) (gate.Repo, error) {
	overview, _, err := get[Overview](ctx, r, "repos/"+escapePath(r.Name))
	switch {
	case err != nil:
	case overview.ID != 0 && overview.ID != r.ID:
		err = ErrNameReused
	case overview.Archived:
		err = fmt.Errorf("%w: it is archived", ErrNotFound)
	default:
		return overview.through(r.Installation), nil
	}
	return gate.Repo{}, fmt.Errorf("read repository %s: %w", r.Name, err)
}
