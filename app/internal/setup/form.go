package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
)

// form serves the pages before GitHub's: the questions, and the review of their answers.
func (z *Wizard) form(r *http.Request) page {
	held := z.held()
	switch {
	case !isSecret(r.URL.Query().Get("token"), z.token), held != nil && held.err == nil:
		return z.refusal()
	case held != nil:
		return page{status: http.StatusConflict, template: "begun", App: held.app, Next: "setup/callback?" + z.queryOf(held)}
	}
	if err := z.Obstacle(r.Context()); err != nil {
		return page{status: http.StatusServiceUnavailable, template: "blocked", Problem: err}
	}
	field := func(name string) string { return strings.TrimSpace(r.FormValue(name)) }
	given := answers{Organization: field("organization"), Name: field("name"), PublicURL: field("public_url")}
	if r.Method == http.MethodPost || field("step") == "review" {
		return z.review(r, given)
	}
	given.Name, given.PublicURL = cmp.Or(given.Name, z.name), cmp.Or(given.PublicURL, z.options.PublicURL)
	return page{status: http.StatusOK, template: "ask", Answers: given, Token: z.token}
}

// Obstacle returns what would make set-up fail only after an App has been made. The restart that mends it would lose that App.
func (z *Wizard) Obstacle(ctx context.Context) error {
	if err := checkWritable(z.options.File); err != nil {
		return fmt.Errorf("the App's credentials cannot be stored: %w; let this user write to that folder", err)
	}
	if z.hasUsualBase() {
		return nil
	}
	if err := z.reach(ctx); err != nil {
		return fmt.Errorf("%w; set HOLDGATE_GITHUB_URL to %s and restart the server", err, github.UsualBase(z.api))
	}
	return nil
}

func (z *Wizard) hasUsualBase() bool { return github.UsualBase(z.api).String() == z.api.String() }

func (z *Wizard) reach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, z.patience)
	defer cancel()
	if err := z.probe(ctx, z.api); err != nil {
		return fmt.Errorf("GitHub's API does not answer at %s (%s)", z.api, reason(err))
	}
	return nil
}

func (z *Wizard) review(r *http.Request, given answers) page {
	public, err := given.check()
	if err != nil {
		return page{status: http.StatusBadRequest, template: "ask", Answers: given, Token: z.token, Problem: err}
	}
	m := manifest.Read()
	m.Name, m.RedirectURL = given.Name, wayBack(r, public)+"/setup/callback"
	m.Hook.URL, m.CallbackURLs = public.String()+"/webhook", []string{cmp.Or(z.options.InboxURL, public.String()) + "/inbox/callback"}
	encoded, err := json.Marshal(m)
	if err != nil {
		return page{status: http.StatusInternalServerError, template: "ask", Answers: given, Token: z.token, Problem: err}
	}
	warnings := given.warnings(public)
	if z.hasUsualBase() { // any other has just answered
		if err := z.reach(r.Context()); err != nil {
			warnings = append(warnings, err.Error()+". This server must fetch the App's key from there, so mend that first.")
		}
	}
	owner := z.web
	if given.Organization != "" {
		owner = owner.JoinPath("organizations", given.Organization)
	}
	edit := url.Values{"token": {z.token}, "organization": {given.Organization}, "name": {given.Name}, "public_url": {public.String()}}
	return page{
		status: http.StatusOK, template: "review", Answers: given, Warnings: warnings, Manifest: m, ManifestJSON: string(encoded),
		Edit: "?" + edit.Encode(), Next: owner.JoinPath("settings/apps/new").String() + "?state=" + z.stateFor(public.String()),
	}
}

// wayBack returns the server's address as the browser knows it, since the public one may pass on only the webhook.
// The form has the browser say that itself, as a proxy may change the host, the scheme and the path without a word.
func wayBack(r *http.Request, public *url.URL) string {
	if form, err := url.Parse(r.Referer()); err == nil && form.Host != "" && form.Query().Get("token") == r.URL.Query().Get("token") {
		if server, isForm := strings.CutSuffix(form.EscapedPath(), "/setup"); isForm {
			return form.Scheme + "://" + form.Host + server
		}
	}
	outermost := func(header string) string {
		first, _, _ := strings.Cut(r.Header.Get(header), ",")
		return strings.TrimSpace(first)
	}
	host := cmp.Or(outermost("X-Forwarded-Host"), r.Host)
	if strings.EqualFold(host, public.Host) {
		return public.String()
	}
	return cmp.Or(outermost("X-Forwarded-Proto"), "http") + "://" + host
}
