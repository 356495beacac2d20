package github

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"
)

// A session makes the calls of one installation, or of a user. Its meter outlives any token.
type session struct {
	client *gh.Client
	meter  *meter
}

func (a *App) client(installation int64) *gh.Client {
	s, ok := a.sessions.Get(installation)
	if !ok {
		s.meter = newMeter(a.wire)
		s.client = a.newClient(a.signIn(installation, s.meter))
		if earlier, raced, _ := a.sessions.PeekOrAdd(installation, s); raced {
			s = earlier
		}
	}
	return s.client
}

// newClient needs a transport that ends in a meter.
func (a *App) newClient(transport http.RoundTripper) *gh.Client {
	client := gh.NewClient(&http.Client{Transport: timed(transport), CheckRedirect: checkRedirect})
	client.BaseURL, client.UserAgent = a.wire.base, "holdgate"
	return client
}

// asInstallation adds an installation's token to each request, and drops one that GitHub no longer accepts.
func (a *App) asInstallation(installation int64, m *meter) http.RoundTripper {
	newTokens := func() *ghinstallation.Transport {
		signer := *a.minter // an installation writes to its signer whenever it renews its token
		return ghinstallation.NewFromAppsTransport(&signer, installation)
	}
	var current atomic.Pointer[ghinstallation.Transport]
	current.Store(newTokens())
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		if err := m.admit(request); err != nil { // not even a token is asked for
			return nil, unsent(request, err)
		}
		tokens := current.Load()
		token, err := tokens.Token(request.Context())
		if err != nil {
			return nil, unsent(request, explainSignIn(err))
		}
		response, err := m.RoundTrip(authorized(request, "token "+token))
		if err == nil && response.StatusCode == http.StatusUnauthorized {
			current.CompareAndSwap(tokens, newTokens())
		}
		return response, err
	})
}

func explainSignIn(err error) error {
	if signIn, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && signIn.Response != nil && signIn.Response.StatusCode == http.StatusUnauthorized {
		return fmt.Errorf("%w; check that the App id and private key belong together, and this machine's clock", err)
	}
	return err
}
