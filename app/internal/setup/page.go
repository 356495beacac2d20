package setup

import (
	"embed"
	"net/http"
	"net/url"
	"sync"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
	"github.com/holdgate/holdgate/app/internal/web"
)

var (
	//go:embed pages.html
	pages embed.FS
	//go:embed style.css
	style string

	site = sync.OnceValue(func() *web.Site { return web.NewSite(pages, "pages.html", style, "", nil) })
)

// A page is a template of pages.html with what it shows.
type page struct {
	status   int
	template string

	Problem  error
	Warnings []string
	Answers  answers
	Token    string
	// Next is where the page's button leads, and Edit is the form with the answers in it.
	Next, Edit string

	Manifest     manifest.Manifest
	ManifestJSON string

	App  *github.Handover
	File string
	// NewSecret is a webhook secret of our making, for an App that GitHub gave none.
	NewSecret string

	// These are set by render.
	API, Web *url.URL
}

func (z *Wizard) render(w http.ResponseWriter, p page) {
	p.API, p.Web = z.api, z.web
	// Browsers hold a form's redirects to the policy too, and GitHub may send its user to any host for single sign-on.
	if err := web.Send(w, site(), web.Reply{Status: p.status, Template: p.template, PostsElsewhere: p.template == "review"}, p); err != nil {
		z.options.Log.Error("a set-up page cannot be shown", "error", err)
		w.WriteHeader(http.StatusInternalServerError)
	}
}
