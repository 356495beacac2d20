package github

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// A session makes the calls of one installation, or of a user. Its meter outlives any token.
type session struct {
	// plain is for what can never change, and so needs no ETag.
	plain, revalidating *gh.Client
	meter               *wire.Meter
}

func (a *App) session(installation int64) session {
	s, ok := a.sessions.Get(installation)
	if !ok {
		s.meter = a.host.NewMeter()
		signed := nonEmpty{s.meter.With(a.credentialOf(installation))}
		s.plain, s.revalidating = a.newClient(signed), a.newClient(revalidator{signed, a.replies, installation})
		if earlier, raced, _ := a.sessions.PeekOrAdd(installation, s); raced {
			s = earlier
		}
	}
	return s
}

func (a *App) client(installation int64) *gh.Client { return a.session(installation).plain }

// asApp returns a client that speaks as the App itself.
func (a *App) asApp() *gh.Client { return a.newClient(nonEmpty{a.signer}) }

// newClient needs a transport that ends in a meter.
func (a *App) newClient(transport http.RoundTripper) *gh.Client {
	client := gh.NewClient(wire.NewClient(transport))
	client.BaseURL, client.UserAgent = a.host.Base, "holdgate"
	return client
}

// installationToken renews an installation's token before it expires, and drops one that GitHub no longer accepts.
func (a *App) installationToken(installation int64) wire.Credential {
	newTokens := func() *ghinstallation.Transport {
		signer := *a.minter // an installation writes to its signer whenever it renews its token
		return ghinstallation.NewFromAppsTransport(&signer, installation)
	}
	var current atomic.Pointer[ghinstallation.Transport]
	current.Store(newTokens())
	return func(ctx context.Context) (string, func(), error) {
		tokens := current.Load()
		token, err := tokens.Token(ctx)
		if signInStatus(err) == http.StatusUnauthorized {
			err = fmt.Errorf("%w; check that the App id and private key belong together, and this machine's clock", err)
		}
		return "token " + token, func() { current.CompareAndSwap(tokens, newTokens()) }, err
	}
}
