package inbox

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/app/internal/web"
)

const (
	sessionCookie, sessionLife = "holdgate-session", 12 * time.Hour
	signInCookie, signInLife   = "holdgate-signin", 10 * time.Minute
)

// cookieName has, on https, the prefix that keeps a sibling host from setting the cookie.
func (v *visit) cookieName(name string) string {
	if v.address.Scheme == "https" {
		return "__Host-" + name
	}
	return name
}

// setCookie removes the cookie if its life is negative.
func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: v.address.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) cookie(name string) string {
	if cookie, err := v.r.Cookie(v.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// signedIn asks whoever has no session to sign in, before anything is looked up.
func signedIn(answer func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		session, found, err := v.store.Session(v.ctx, hashOf(v.cookie(sessionCookie)))
		switch {
		case err != nil:
			return err
		case found:
			v.session = session
			return answer(v)
		case v.r.Method == http.MethodPost:
			return refusal{http.StatusUnauthorized, "You are not signed in, or your session has ended. Reload the page to sign in."}
		}
		type signInPage struct {
			frame
			Link string
		}
		// The link is absolute, since the cookie must be set on the host that GitHub returns to.
		link := v.address.String() + "/inbox/signin?next=" + url.QueryEscape(v.r.URL.RequestURI())
		return web.Send(v.w, site(), web.Reply{Status: http.StatusUnauthorized, Template: "signin"}, signInPage{v.frame("Sign in", ""), link})
	}
}

// beginSignIn keeps a secret in the browser alone. GitHub is given hashes of it, so a code is of no use in another browser.
func (v *visit) beginSignIn() error {
	verifier := oauth2.GenerateVerifier()
	address, err := v.signIn.Address(v.ctx, stateOf(verifier), verifier)
	if err != nil {
		return err
	}
	v.setCookie(signInCookie, url.Values{"verifier": {verifier}, "next": {v.field("next")}}.Encode(), signInLife)
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil
}

func stateOf(verifier string) string { return hashOf("state " + verifier) }

func (v *visit) finishSignIn() error {
	begun, _ := url.ParseQuery(v.cookie(signInCookie))
	verifier := begun.Get("verifier")
	if verifier == "" || v.field("state") != stateOf(verifier) {
		return refusal{http.StatusForbidden, "This sign-in was not begun in this browser, or took more than ten minutes. Open the inbox to begin again."}
	}
	v.setCookie(signInCookie, "", -time.Second)
	person, err := v.identify(verifier)
	if errors.Is(err, github.ErrStranger) || errors.As(err, new(github.SignInRefusal)) {
		v.log.WarnContext(v.ctx, "a sign-in was refused", "cause", err)
		return refusal{http.StatusForbidden, "You are not signed in: " + err.Error() + "."}
	} else if err != nil {
		return err
	}
	secret := rand.Text()
	if err := v.store.StartSession(v.ctx, store.Session{ID: hashOf(secret), Person: person, Ends: time.Now().Add(sessionLife)}); err != nil {
		return err
	}
	v.setCookie(sessionCookie, secret, sessionLife)
	return v.redirect(ownPage(begun.Get("next")))
}

func (v *visit) identify(verifier string) (gate.Person, error) {
	if code := v.field("error"); code != "" {
		return gate.Person{}, github.SignInRefusal(code)
	}
	return v.signIn.Identify(v.ctx, v.field("code"), verifier)
}

var pagePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/inbox(/\w+)*(\?[[:graph:]]*)?$`) })

// ownPage returns the inbox in place of an address that may lead anywhere else.
func ownPage(address string) string {
	if pagePath().MatchString(address) {
		return address
	}
	return "/inbox"
}

func (v *visit) signOut() error {
	if err := v.store.EndSession(v.ctx, v.session.ID); err != nil {
		return err
	}
	v.setCookie(sessionCookie, "", -time.Second)
	return v.redirect("/inbox")
}
