package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	gh "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// A SignIn finds out who someone is, by the App's own OAuth flow. It is safe for concurrent use.
type SignIn struct {
	app              *App
	web              *wire.Host
	secret, callback string
	clientID         atomic.Pointer[string]
}

// ErrStranger is for someone who has access to nothing that the App is installed on.
var ErrStranger = errors.New("this GitHub account has access to no repository that holdgate guards")

// SignIn returns the flow that ends at a callback. If clientID is empty, GitHub is asked for it.
func (a *App) SignIn(clientID, clientSecret, callback string) *SignIn {
	s := &SignIn{app: a, web: wire.NewHost(WebBase(a.host.Base)), secret: clientSecret, callback: callback}
	s.clientID.Store(&clientID)
	return s
}

func (s *SignIn) flow(ctx context.Context) (*oauth2.Config, error) {
	if *s.clientID.Load() == "" {
		app, err := s.app.Registration(ctx)
		if err != nil {
			return nil, fmt.Errorf("read the App's client id: %w", err)
		} else if app.ClientID == "" {
			return nil, errors.New("GitHub does not tell the App's client id; set HOLDGATE_CLIENT_ID")
		}
		s.clientID.Store(&app.ClientID)
	}
	pages := s.web.Base.String() + "login/oauth/"
	return &oauth2.Config{
		ClientID: *s.clientID.Load(), ClientSecret: s.secret, RedirectURL: s.callback,
		Endpoint: oauth2.Endpoint{AuthURL: pages + "authorize", TokenURL: pages + "access_token", AuthStyle: oauth2.AuthStyleInParams},
	}, nil
}

// Address returns GitHub's page on which someone signs in. Only their browser may know the verifier.
func (s *SignIn) Address(ctx context.Context, state, verifier string) (string, error) {
	flow, err := s.flow(ctx)
	if err != nil {
		return "", err
	}
	return flow.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), nil
}

// Identify trades the code that GitHub gave a browser for a token, asks whose that is, and forgets the token.
func (s *SignIn) Identify(ctx context.Context, code, verifier string) (nobody gate.Person, err error) {
	flow, err := s.flow(ctx)
	if err != nil {
		return nobody, err
	}
	token, err := flow.Exchange(context.WithValue(ctx, oauth2.HTTPClient, wire.NewClient(s.web.NewMeter())), code, oauth2.VerifierOption(verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // whose own text has the whole reply, which may quote the secret
		return nobody, SignInRefusal(cmp.Or(refusal.ErrorCode, refusal.Response.Status))
	} else if err != nil {
		return nobody, err
	}
	asUser := s.app.newClient(nonEmpty{s.app.host.NewMeter().With(bearer(token.AccessToken))})
	user, _, err := asUser.Users.Get(ctx, "")
	if err != nil || user.GetID() == 0 {
		return nobody, fmt.Errorf("read the user: %w", cmp.Or(err, errEmptyReply))
	}
	installations, _, err := asUser.Apps.ListUserInstallations(ctx, &gh.ListOptions{PerPage: 1})
	if err != nil {
		return nobody, fmt.Errorf("list the user's installations: %w", err)
	} else if len(installations) == 0 {
		return nobody, ErrStranger
	}
	return userOf(user).Person(), nil
}

// A SignInRefusal is GitHub's code for why it signs nobody in.
type SignInRefusal string

var signInRefusals = map[SignInRefusal]string{
	"access_denied":                "you did not authorise the App on GitHub",
	"bad_verification_code":        "GitHub's code has expired or has been used",
	"incorrect_client_credentials": "GitHub refuses the App's client secret; the operator must check HOLDGATE_CLIENT_SECRET",
	"redirect_uri_mismatch":        "the App lacks this server's callback URL; the operator must add it in the App's settings",
	"unverified_user_email":        "your primary email address on GitHub is not verified",
}

func (r SignInRefusal) Error() string {
	return cmp.Or(signInRefusals[r], "GitHub refuses to sign you in")
}
