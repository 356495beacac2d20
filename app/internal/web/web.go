// Package web sends the server's pages, under a policy that lets a browser use nothing but their own style and script.
package web

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
)

//go:embed base.css
var baseStyle string

// A Site is a set of templates. In them, {{style}} and {{script}} give the contents of those elements.
type Site struct {
	templates *template.Template
	policy    string
}

// NewSite takes the templates in some files, the style that they add to the common one, and their script or "".
func NewSite(files fs.FS, pattern, style, script string, funcs template.FuncMap) *Site {
	// A browser hashes them with line feeds alone, whatever the checkout had.
	style, script = strings.ReplaceAll(baseStyle+style, "\r", ""), strings.ReplaceAll(script, "\r", "")
	policy := "default-src 'none'; style-src " + hashSource(style)
	if script != "" {
		policy += "; script-src " + hashSource(script) + "; connect-src 'self'"
	}
	assets := template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
	}
	return &Site{template.Must(template.New("").Funcs(assets).Funcs(funcs).ParseFS(files, pattern)), policy + "; base-uri 'none'; frame-ancestors 'none'"}
}

func hashSource(text string) string {
	hash := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

// A Reply says how a page is sent.
type Reply struct {
	Status   int
	Template string
	// PostsElsewhere lets its forms lead to other hosts.
	PostsElsewhere bool
}

// Send sends a whole page, or else nothing and returns why.
func Send[Content any](w http.ResponseWriter, site *Site, reply Reply, content Content) error {
	var page bytes.Buffer
	if err := site.templates.ExecuteTemplate(&page, reply.Template, content); err != nil {
		return err
	}
	formAction := "'self'"
	if reply.PostsElsewhere {
		formAction = "*"
	}
	header := w.Header()
	header.Set("Content-Security-Policy", site.policy+"; form-action "+formAction)
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	// A page's address may hold a secret, or name a private branch.
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(reply.Status)
	_, _ = page.WriteTo(w) // the browser has gone
	return nil
}
