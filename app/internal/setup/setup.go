// Package setup is the first run: pages that register the GitHub App from its manifest, the file
// that keeps its credentials, and the check that GitHub agrees with them.
package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
)

// Options are what a Wizard needs.
type Options struct {
	// GitHubURL is the base of the REST API.
	GitHubURL string
	// PublicURL is optional, and fills in the form.
	PublicURL string
	// File is where the credentials are stored.
	File string
	// Start puts the stored credentials to use. Once it has returned nil, the pages are gone.
	Start func(Credentials) error
}

// A Wizard serves the set-up pages to whoever has its link, until one App is registered.
type Wizard struct {
	options  Options
	api, web *url.URL
	// token admits to the form. state travels through GitHub, and so is another secret.
	token, state string

	mu sync.Mutex // held for a whole request, and guards what follows
	// app outlives a failure to store it, since GitHub tells its key only once.
	app  *github.Registration
	done bool
}

// New returns a Wizard with a fresh link.
func New(options Options) (*Wizard, error) {
	api, err := github.ParseBase(options.GitHubURL)
	if err != nil {
		return nil, err
	}
	return &Wizard{options: options, api: api, web: webURL(api), token: rand.Text(), state: rand.Text()}, nil
}

// Link returns the address of the first page on a server.
func (z *Wizard) Link(server string) string {
	return serverURL(server) + "/setup?token=" + z.token
}

// Route adds the pages to mux.
func (z *Wizard) Route(mux *http.ServeMux) {
	mux.Handle("GET /setup", z.guard("token", z.token, z.ask))
	mux.Handle("POST /setup", z.guard("token", z.token, z.review))
	mux.Handle("GET /setup/callback", z.guard("state", z.state, z.finish))
}

// guard shows a page to requests whose query has the secret.
func (z *Wizard) guard(parameter, secret string, step func(*http.Request) page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get(parameter)), []byte(secret)) != 1 {
			z.render(w, page{status: http.StatusForbidden, template: "refused"})
			return
		}
		z.mu.Lock()
		defer z.mu.Unlock()
		if z.done {
			http.NotFound(w, r)
			return
		}
		z.render(w, step(r))
	}
}

func (z *Wizard) ask(*http.Request) page {
	// An App's name must be unique on the whole of GitHub.
	name := manifest.Read().Name + "-" + strings.ToLower(rand.Text()[:6])
	return page{status: http.StatusOK, template: "ask", Answers: answers{Name: name, PublicURL: z.options.PublicURL}}
}

func (z *Wizard) review(r *http.Request) page {
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	given := answers{Organization: field("organization"), Name: field("name"), PublicURL: field("public_url")}
	public, err := given.check()
	if err != nil {
		return page{status: http.StatusBadRequest, template: "ask", Answers: given, Problem: err}
	}
	// The browser returns the way it came, since the public address may pass on only the webhook.
	back := &url.URL{Scheme: "http", Host: r.Host}
	if r.Host == public.Host || r.Header.Get("X-Forwarded-For") != "" {
		back = public
	}
	m := manifest.Read()
	m.Name, m.Hook.URL, m.RedirectURL = given.Name, public.String()+"/webhook", back.String()+"/setup/callback"
	encoded, err := json.Marshal(m)
	if err != nil {
		return page{status: http.StatusInternalServerError, template: "ask", Answers: given, Problem: err}
	}
	form := z.web
	if given.Organization != "" {
		form = form.JoinPath("organizations", given.Organization)
	}
	return page{
		status: http.StatusOK, template: "review", Answers: given, Manifest: m, ManifestJSON: string(encoded),
		Action: form.JoinPath("settings/apps/new").String() + "?state=" + z.state,
	}
}

func (z *Wizard) finish(r *http.Request) page {
	if z.app == nil {
		// A browser that hangs up must not cost the key.
		app, err := github.Register(context.WithoutCancel(r.Context()), z.api, r.URL.Query().Get("code"))
		if err != nil {
			return page{status: http.StatusBadGateway, template: "unregistered", Problem: fmt.Errorf("%s: %s", z.api, github.Reason(err))}
		}
		z.app = &app
	}
	credentials := Credentials{AppID: z.app.ID, PrivateKey: z.app.PrivateKey, WebhookSecret: cmp.Or(z.app.WebhookSecret, rand.Text())}
	err := credentials.save(z.options.File)
	if err == nil {
		err = z.options.Start(credentials)
	}
	if err != nil {
		return page{status: http.StatusInternalServerError, template: "unsaved", Problem: err}
	}
	z.done = true
	last := page{status: http.StatusOK, template: "done", App: z.app, File: z.options.File}
	if z.app.WebhookSecret == "" {
		last.NewSecret = credentials.WebhookSecret
	}
	return last
}
