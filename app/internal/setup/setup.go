// Package setup is the first run: pages that register the GitHub App from its manifest, the file
// that keeps its credentials, and the check that GitHub agrees with them.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
)

// Options are what a Wizard needs.
type Options struct {
	// GitHubURL is the base of the REST API.
	GitHubURL string
	// PublicURL is optional, and fills in the form.
	PublicURL string
	// InboxURL is optional: where people will reach the inbox, if not at the public URL.
	InboxURL string
	// File is where the credentials are stored.
	File string
	Log  *slog.Logger
	// Go runs work in the background. The server ends its context on stopping, and waits for it.
	Go func(work func(context.Context))
	// Start puts the stored credentials to use. Once it has returned nil, only the last page is left.
	Start func(Credentials) error
}

// A Wizard serves the set-up pages to whoever has its link, until one App is registered. A browser
// reaches each page with GET, so that Back and Reload always work.
type Wizard struct {
	options  Options
	api, web *url.URL
	// token admits to the form, and name is what that suggests for the App.
	token, name string
	// patience is how long a page waits for GitHub. It is well within the time-outs of proxies.
	patience time.Duration
	probe    func(context.Context, *url.URL) error

	mu sync.Mutex // guards what follows
	// states has a secret for each public URL that has been reviewed. It travels through GitHub, and says which one the App has.
	states map[string]string
	// latest is nil until GitHub has sent a browser back.
	latest *attempt
}

// New returns a Wizard with a fresh link.
func New(options Options) (*Wizard, error) {
	api, err := github.ParseBase(options.GitHubURL)
	if err != nil {
		return nil, err
	}
	return &Wizard{
		options: options, api: api, web: github.WebBase(api), patience: 15 * time.Second, probe: github.Probe,
		// An App's name must be unique on the whole of GitHub.
		token: rand.Text(), name: manifest.Read().Name + "-" + strings.ToLower(rand.Text()[:6]), states: map[string]string{},
	}, nil
}

// Link returns the address of the first page on a server.
func (z *Wizard) Link(server string) string {
	return ServerURL(server) + "/setup?token=" + z.token
}

// Route adds the pages to mux.
func (z *Wizard) Route(mux *http.ServeMux) {
	form := func(w http.ResponseWriter, r *http.Request) { z.render(w, z.form(r)) }
	mux.HandleFunc("GET /setup", form)
	mux.HandleFunc("POST /setup", form)
	mux.HandleFunc("GET /setup/callback", func(w http.ResponseWriter, r *http.Request) { z.render(w, z.callback(r)) })
}

func isSecret(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// refusal is the page for a request that lacks its secret, and for the form once it has done its work.
func (z *Wizard) refusal() page {
	if held := z.held(); held != nil && held.err == nil {
		return page{status: http.StatusNotFound, template: "closed"}
	}
	return page{status: http.StatusForbidden, template: "refused"}
}

// stateFor returns the state that stands for a public URL.
func (z *Wizard) stateFor(publicURL string) string {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.states[publicURL] == "" {
		z.states[publicURL] = rand.Text()
	}
	return z.states[publicURL]
}

// publicURLOf returns "" for a state that is not ours.
func (z *Wizard) publicURLOf(state string) string {
	z.mu.Lock()
	defer z.mu.Unlock()
	for publicURL, secret := range z.states {
		if isSecret(state, secret) {
			return publicURL
		}
	}
	return ""
}
