package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// A Registration is what GitHub knows of an App.
type Registration struct {
	ID    int64  `json:"id"`
	Slug  string `json:"slug"`
	URL   string `json:"html_url"`
	Owner struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"owner"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
	// PrivateKey and WebhookSecret are told once, to Register. The secret may be empty.
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
}

// Register ends the manifest flow: it trades the code, which works once and needs no other credential, for the new App.
func Register(ctx context.Context, base *url.URL, code string) (Registration, error) {
	anonymous, code := &App{host: wire.NewHost(base)}, url.PathEscape(code)
	registration, err := readRegistration(ctx, anonymous.newClient(anonymous.host.NewMeter()), http.MethodPost, "app-manifests/"+code+"/conversions")
	if err != nil {
		err = maskedError{err, "/" + code + "/"} // a code that has not been used is worth the key
	}
	return registration, err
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
	return readRegistration(ctx, a.newClient(a.signer), http.MethodGet, "app")
}

func readRegistration(ctx context.Context, client *gh.Client, method, path string) (Registration, error) {
	reply, _, err := exchange[Registration, struct{}](ctx, client, method, path, nil)
	if err == nil && reply.ID == 0 {
		err = errors.New("the reply describes no App")
	}
	return reply, err
}
