package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
)

const (
	// stopGrace is how long a server that is stopping still waits for the App's key.
	stopGrace = 5 * time.Second
	// secretShownFor ends the showing of a webhook secret, since the last page stays in the browser's history.
	secretShownFor = time.Hour
)

// An attempt trades GitHub's code for an App, stores it and starts it. It outlives the request that began it,
// since GitHub tells the App's key only once.
type attempt struct {
	code, publicURL string
	// ended is closed once the fields below are final.
	ended chan struct{}

	// app is nil if GitHub did not hand it over.
	app *github.Handover
	// newSecret is a webhook secret of our making, for an App that GitHub gave none.
	newSecret string
	err       error
	endedAt   time.Time
}

func (a *attempt) hasEnded() bool {
	select {
	case <-a.ended:
		return true
	default:
		return false
	}
}

// held returns the latest attempt if it has ended with an App, in use or not.
func (z *Wizard) held() *attempt {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.latest == nil || !z.latest.hasEnded() || z.latest.app == nil {
		return nil
	}
	return z.latest
}

// queryOf returns what leads back to an attempt's page.
func (z *Wizard) queryOf(a *attempt) string {
	return url.Values{"code": {a.code}, "state": {z.stateFor(a.publicURL)}}.Encode()
}

// callback serves the page to which GitHub sends the browser. To reload it joins the attempt under way, or repeats one that failed.
func (z *Wizard) callback(r *http.Request) page {
	code, publicURL := r.URL.Query().Get("code"), z.publicURLOf(r.URL.Query().Get("state"))
	if code == "" || publicURL == "" {
		return z.refusal()
	}
	for timeUp := time.After(z.patience); ; {
		a := z.join(code, publicURL)
		select {
		case <-a.ended:
		case <-timeUp:
			z.options.Log.WarnContext(r.Context(), "set-up still waits for GitHub to hand over the App", "github", z.api.String())
			return page{status: http.StatusGatewayTimeout, template: "waiting"}
		}
		if a.code == code {
			return z.outcome(a)
		} else if a.app != nil {
			z.options.Log.WarnContext(r.Context(), "a second App was made, and is not used; delete it on GitHub", "kept", a.app.Slug)
			return page{status: http.StatusConflict, template: "surplus", App: a.app, Next: "?" + z.queryOf(a)}
		}
	}
}

// join returns the attempt that decides what becomes of a code. It is for another code if that came first.
func (z *Wizard) join(code, publicURL string) *attempt {
	z.mu.Lock()
	defer z.mu.Unlock()
	next := &attempt{code: code, publicURL: publicURL, ended: make(chan struct{})}
	switch last := z.latest; {
	case last == nil:
	case !last.hasEnded(), last.err == nil, last.app != nil && last.code != code:
		return last
	case last.app != nil:
		next.publicURL, next.app, next.newSecret = last.publicURL, last.app, last.newSecret
	}
	z.latest = next
	z.options.Go(func(ctx context.Context) {
		defer close(next.ended)
		next.err, next.endedAt = z.carryOut(ctx, next), time.Now()
		if next.err != nil {
			z.options.Log.ErrorContext(ctx, "set-up failed; mend the cause, and reload its page", "error", next.err)
		} else {
			z.options.Log.InfoContext(ctx, "set up: install the App, then require its check with `holdgate protect`", "app", next.app.Slug, "credentials", z.options.File)
		}
	})
	return next
}

func (z *Wizard) carryOut(ctx context.Context, a *attempt) error {
	if a.app == nil {
		lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
		app, err := github.Register(lingering, z.api, a.code)
		if err != nil {
			return fmt.Errorf("%s: %s", z.api, reason(err))
		}
		if a.app = &app; app.WebhookSecret == "" {
			a.newSecret = rand.Text()
		}
	}
	credentials := Credentials{
		AppID: a.app.ID, PrivateKey: a.app.PrivateKey, WebhookSecret: cmp.Or(a.app.WebhookSecret, a.newSecret),
		ClientID: a.app.ClientID, ClientSecret: a.app.ClientSecret, GitHubURL: z.api.String(), PublicURL: a.publicURL,
	}
	if err := credentials.save(z.options.File); err != nil {
		return err
	}
	return z.options.Start(credentials)
}

func (z *Wizard) outcome(a *attempt) page {
	switch {
	case a.app == nil:
		return page{status: http.StatusBadGateway, template: "unregistered", Problem: a.err}
	case a.err != nil:
		return page{status: http.StatusInternalServerError, template: "unsaved", Problem: a.err}
	}
	last := page{status: http.StatusOK, template: "done", App: a.app, File: z.options.File}
	if time.Since(a.endedAt) < secretShownFor {
		last.NewSecret = a.newSecret
	}
	return last
}

// reason words the failure of a call to GitHub.
func reason(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "no reply in time"
	}
	return github.Reason(err)
}
