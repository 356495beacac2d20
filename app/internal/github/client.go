// Package github is the server's side of GitHub's REST API: it signs in as the App, reads pull
// requests, people and git objects, and creates check runs.
//
// Replies are decoded into small structs of our own, because go-github's fail on fields that we
// never read, such as a repository's multi-select custom property.
//
// A request passes through a session, which adds the credential, a meter, which obeys the rate
// limits, and the wire, which reaches the configured host alone.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// installations is how many keep their token and their limits at once.
const installations = 4096

// An App is a GitHub App with its tokens, limits and caches. It is safe for concurrent use.
type App struct {
	wire *wire
	// signer makes requests as the App itself, with a JWT. It is nil for a user's token.
	signer *ghinstallation.AppsTransport
	// minter does the same for installations' tokens. It has its own meter, or a limit on redeliveries would stop every verdict.
	minter   *ghinstallation.AppsTransport
	signIn   func(installation int64, m *meter) http.RoundTripper
	sessions *lru.Cache[int64, session]
	objects  *objectCache
	replies  *cache[replyKey, keptReply]
}

// NewApp returns the App with the given id and PEM key, which talks to the REST API at baseURL and to no other host.
func NewApp(baseURL string, id int64, privateKey []byte) (*App, error) {
	a, err := newApp(baseURL)
	if err != nil {
		return nil, err
	}
	for _, signer := range []**ghinstallation.AppsTransport{&a.signer, &a.minter} {
		if *signer, err = ghinstallation.NewAppsTransport(newMeter(a.wire), id, privateKey); err != nil {
			return nil, fmt.Errorf("the private key is not an RSA key in PEM form; use the .pem file from the App's settings page: %w", err)
		}
	}
	a.minter.BaseURL, a.signIn = strings.TrimRight(a.wire.base.String(), "/"), a.asInstallation
	return a, nil
}

func newApp(baseURL string) (*App, error) {
	base, err := ParseBase(baseURL)
	if err != nil {
		return nil, err
	}
	sessions, err := lru.New[int64, session](installations)
	return &App{wire: newWire(base), sessions: sessions, objects: newObjectCache(), replies: newCache(replyCapacity, replySize)}, err
}

// A Repo is one repository, seen through the installation that covers it.
type Repo struct {
	gate.Repo
	app *App
}

// Repo returns a handle on a repository. It makes no request.
func (a *App) Repo(repo gate.Repo) *Repo { return &Repo{Repo: repo, app: a} }

// ErrNotFound is returned, wrapped, where GitHub answers a read with 404, or with the 422 that it gives for an unknown commit.
var ErrNotFound = errors.New("not found")

// ErrNoPermission is returned, wrapped, where GitHub refuses a call for want of a permission. A rate limit, which is a 403 too, is not that.
var ErrNoPermission = errors.New("permission missing")

// path returns the address of something in the repository. The suffix must already be escaped.
func (r *Repo) path(suffix string) string { return "repos/" + escapePath(r.Name) + "/" + suffix }

// escapePath escapes a name, such as a branch's, whose slashes separate path segments.
func escapePath(name string) string {
	segments := strings.Split(name, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(segments, "/")
}

// send makes one request, with a body unless that is nil, and reads the reply into a T.
func send[T, Body any](ctx context.Context, r *Repo, method, path string, body *Body, options ...gh.RequestOption) (T, *gh.Response, error) {
	var reply T
	var payload any // a nil *Body would be sent as "null"
	if body != nil {
		payload = body
	}
	client := r.app.client(r.Installation)
	request, err := client.NewRequest(method, path, payload, options...)
	if err != nil {
		return reply, nil, err
	}
	response, err := client.Do(ctx, request, &reply)
	return reply, response, explain(err)
}

// list reads every page of a listing, whether GitHub pages it by number or by cursor.
func list[T any](ctx context.Context, r *Repo, path string, query url.Values) ([]T, error) {
	return listIn(ctx, r, path, query, func(page []T) []T { return page })
}

// listIn is list, for pages that wrap their items in an object.
func listIn[T, Page any](ctx context.Context, r *Repo, path string, query url.Values, items func(Page) []T) ([]T, error) {
	const maxPages = 100
	var all []T
	query.Set("per_page", "100")
	for range maxPages {
		page, response, err := get[Page](ctx, r, path+"?"+query.Encode())
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		switch {
		case response.After != "":
			query.Set("after", response.After)
		case response.Cursor != "":
			query.Set("cursor", response.Cursor)
		case response.NextPage != 0:
			query.Set("page", fmt.Sprint(response.NextPage))
		default:
			return all, nil
		}
	}
	return nil, fmt.Errorf("more than %d pages", maxPages)
}

// explain marks the errors that callers act on.
func explain(err error) error {
	if limit, ok := errors.AsType[*limitError](err); ok {
		return limit // which call met it is of no interest
	}
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		switch refusal.Response.StatusCode {
		case http.StatusNotFound, http.StatusUnprocessableEntity:
			if refusal.Response.Request.Method == http.MethodGet {
				return fmt.Errorf("%w: %w", ErrNotFound, err)
			}
		case http.StatusForbidden:
			if strings.Contains(refusal.Message, "not accessible by") {
				return fmt.Errorf("%w: %w", ErrNoPermission, err)
			}
		}
	}
	return err
}

// IsObjectID reports whether id is a full SHA-1 or SHA-256 git object id in lower case.
func IsObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// object is how replies refer to a git object.
type object struct {
	SHA string `json:"sha"`
}

// IsFinal reports whether GitHub refused a call for a reason that trying again will not mend.
func IsFinal(err error) bool {
	return !isLimited(err) && (errors.Is(err, ErrNotFound) || hasStatus(err, http.StatusNotFound) || hasStatus(err, http.StatusForbidden))
}

// hasStatus reports whether GitHub refused a request with an HTTP status.
func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == status
}

// hasErrorCode reports whether GitHub gave code as a reason for refusing a request.
func hasErrorCode(err error, code string) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && slices.ContainsFunc(refusal.Errors, func(e gh.Error) bool { return e.Code == code })
}
