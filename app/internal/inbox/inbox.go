// Package inbox serves the pages on which people see what waits, and release it with a passkey.
//
// A session lets someone read about the repositories that they can write to, and nothing more. A passkey's
// signature becomes an act like any other, which package gate then accepts or refuses.
package inbox

import (
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// Options are what the pages need.
type Options struct {
	// URL is where people reach the server, and must have passed CheckURL.
	URL string
	// ClientID is optional.
	ClientID, ClientSecret string

	GitHub *github.App
	Store  *store.Store
	Log    *slog.Logger
}

// Pages keep nothing in memory but what GitHub lately said of access, so any replica can answer any request.
type Pages struct {
	address *url.URL
	store   *store.Store
	reader  *store.Reader
	log     *slog.Logger
	signIn  *github.SignIn
	access  *access
	party   *webauthn.WebAuthn
}

// CheckURL says why browsers would offer no passkey at an address, if they would not.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.User != nil || strings.ContainsAny(address, "?#() "):
		return errors.New("it is not an address such as https://holdgate.example.com")
	case net.ParseIP(parsed.Hostname()) != nil:
		return errors.New("passkeys need a host's name, and not its IP address; on one machine, http://localhost:8080 will do")
	case parsed.Scheme != "https" && (parsed.Scheme != "http" || parsed.Hostname() != "localhost"):
		return errors.New("sessions and passkeys need https; on one machine, http://localhost:8080 will do")
	}
	return nil
}

// New returns the pages. It makes no request.
func New(o Options) (*Pages, error) {
	address, err := url.Parse(o.URL)
	if err != nil {
		return nil, err
	}
	p := &Pages{
		address: address, store: o.Store, reader: o.Store.Reader(), log: o.Log,
		signIn: o.GitHub.SignIn(o.ClientID, o.ClientSecret, o.URL+"/inbox/callback"), access: newAccess(o.GitHub),
	}
	p.party, err = webauthn.New(&webauthn.Config{
		RPID: strings.ToLower(address.Hostname()), RPDisplayName: "holdgate", RPOrigins: []string{p.origin()},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementPreferred, UserVerification: protocol.VerificationRequired,
		},
	})
	return p, err
}

func (p *Pages) origin() string { return p.address.Scheme + "://" + strings.ToLower(p.address.Host) }

// Route adds the pages to mux.
func (p *Pages) Route(mux *http.ServeMux) {
	for pattern, answer := range map[string]func(*visit) error{
		"GET /{$}":            func(v *visit) error { return v.redirect("/inbox") },
		"GET /inbox/{$}":      func(v *visit) error { return v.redirect("/inbox") },
		"GET /inbox/signin":   (*visit).beginSignIn,
		"GET /inbox/callback": (*visit).finishSignIn,

		"POST /inbox/signout":            signedIn((*visit).signOut),
		"GET /inbox":                     signedIn((*visit).showList),
		"GET /inbox/hold/{repo}/{head}":  signedIn((*visit).showHold),
		"GET /inbox/history":             signedIn((*visit).showHistory),
		"GET /inbox/passkeys":            signedIn((*visit).showPasskeys),
		"POST /inbox/passkeys/challenge": signedIn((*visit).challengeToEnrol),
		"POST /inbox/passkeys":           signedIn((*visit).enrol),
		"POST /inbox/passkeys/remove":    signedIn((*visit).removePasskey),
		"POST /inbox/release/challenge":  signedIn((*visit).challengeToRelease),
		"POST /inbox/release":            signedIn((*visit).release),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, answer) })
	}
}
