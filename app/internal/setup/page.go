package setup

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"sync"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
)

var (
	//go:embed pages.html
	pagesHTML string
	//go:embed style.css
	style string

	templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pagesHTML)) })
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
	Style    template.CSS
	API, Web *url.URL
}

func (z *Wizard) render(w http.ResponseWriter, p page) {
	p.Style, p.API, p.Web = template.CSS(style), z.api, z.web
	hash := sha256.Sum256([]byte(style))
	formAction := "'self'"
	if p.template == "review" {
		formAction = "*" // browsers apply it to redirects too, and GitHub may send its user to any host for single sign-on
	}
	header := w.Header()
	header.Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; style-src 'sha256-%s'; form-action %s; base-uri 'none'; frame-ancestors 'none'",
		base64.StdEncoding.EncodeToString(hash[:]), formAction))
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	// The address of each page holds a secret.
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(p.status)
	_ = templates().ExecuteTemplate(w, p.template, p) // the browser has gone
}
