package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/bradleyfalzon/ghinstallation/v2"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// installations is how many keep their token and their limits at once.
const installations = 4096

// An App is a GitHub App with its tokens, limits and caches. It is safe for concurrent use.
type App struct {
	id   int64
	host *wire.Host
	// signer makes requests as the App itself, with a JWT. It is nil for a user's token.
	signer *ghinstallation.AppsTransport
	// minter does the same for installations' tokens. It has its own meter, or a limit on redeliveries would stop every verdict.
	minter       *ghinstallation.AppsTransport
	credentialOf func(installation int64) wire.Credential
	sessions     *lru.Cache[int64, session]
	objects      *objectCache
	replies      *cache[replyKey, keptReply]
}

// NewApp returns the App with the given id and PEM key, which talks to the REST API at baseURL and to no other host.
func NewApp(baseURL string, id int64, privateKey []byte) (*App, error) {
	a, err := newApp(baseURL)
	if err != nil {
		return nil, err
	}
	for _, signer := range []**ghinstallation.AppsTransport{&a.signer, &a.minter} {
		if *signer, err = ghinstallation.NewAppsTransport(a.host.NewMeter(), id, privateKey); err != nil {
			return nil, fmt.Errorf("the private key is not an RSA key in PEM form; use the .pem file from the App's settings page: %w", err)
		}
	}
	a.id = id
	a.minter.BaseURL, a.credentialOf = strings.TrimRight(a.host.Base.String(), "/"), a.installationToken
	return a, nil
}

// WithToken returns an App that makes every request with a token of the user's. Its repositories must name no installation.
func WithToken(baseURL, token string) (*App, error) {
	a, err := newApp(baseURL)
	if err != nil {
		return nil, err
	}
	a.credentialOf = func(int64) wire.Credential { return bearer(token) }
	return a, nil
}

func bearer(token string) wire.Credential {
	return func(context.Context) (string, func(), error) { return "Bearer " + token, func() {}, nil }
}

func newApp(baseURL string) (*App, error) {
	base, err := ParseBase(baseURL)
	if err != nil {
		return nil, err
	}
	sessions, err := lru.New[int64, session](installations)
	return &App{host: wire.NewHost(base), sessions: sessions, objects: newObjectCache(), replies: newCache(replyCapacity, replySize)}, err
}

// ID returns the App's id, or 0 for a user's token.
func (a *App) ID() int64 { return a.id }

// SetTransport replaces the network. Call it before the first request.
func (a *App) SetTransport(transport http.RoundTripper) { a.host.Transport = transport }

// OnReply has the status of every reply reported, or 0 for a request that got none. Call it before the first request.
func (a *App) OnReply(report func(status int)) { a.host.OnReply = report }
