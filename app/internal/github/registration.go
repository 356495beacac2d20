package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// A Registration is what GitHub knows of an App.
type Registration struct {
	ID          int64             `json:"id"`
	Slug        string            `json:"slug"`
	ClientID    string            `json:"client_id"`
	URL         string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
}

// A Handover is a new App with its secrets, which GitHub tells only once. WebhookSecret may be empty.
type Handover struct {
	ID        int64
	Slug, URL string
	Owner     User

	PrivateKey, WebhookSecret string
	ClientID, ClientSecret    string
}

var errNoApp = errors.New("the reply describes no App")

// Register ends the manifest flow: it trades the code, which works once and needs no other credential, for the new App.
func Register(ctx context.Context, base *url.URL, code string) (Handover, error) {
	code = url.PathEscape(code)
	if err := checkNames(code); err != nil {
		return Handover{}, err
	}
	app, _, err := anonymous(base).Apps.CompleteAppManifest(ctx, code)
	if err == nil && (app.GetID() == 0 || app.GetPEM() == "") {
		err = errNoApp
	}
	if err != nil {
		return Handover{}, maskedError{explain(err), "/" + code + "/"} // a code that has not been used is worth the key
	}
	return Handover{
		ID: app.GetID(), Slug: app.GetSlug(), URL: app.GetHTMLURL(), Owner: userOf(app.Owner),
		PrivateKey: app.GetPEM(), WebhookSecret: app.GetWebhookSecret(), ClientID: app.GetClientID(), ClientSecret: app.GetClientSecret(),
	}, nil
}

// A maskedError leaves a secret path segment out of its cause's text.
type maskedError struct {
	cause   error
	segment string
}

func (e maskedError) Unwrap() error { return e.cause }

func (e maskedError) Error() string {
	return strings.ReplaceAll(e.cause.Error(), e.segment, "/"+wire.Redacted+"/")
}

// Registration signs in as the App and reads its settings. If GitHub has no App of that id, the error wraps ErrNotFound.
func (a *App) Registration(ctx context.Context) (Registration, error) {
	reply, _, err := exchange[Registration, struct{}](ctx, a.asApp(), http.MethodGet, "app", nil)
	if err == nil && reply.ID == 0 {
		err = errNoApp
	}
	return reply, err
}
