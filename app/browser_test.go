package app

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/holdgate/holdgate/fixtures/browsertest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// The operator comes through a proxy that hides its host and adds a path, and GitHub sends them on to single sign-on.
func TestSetupInABrowser(t *testing.T) {
	t.Parallel()
	gh, config := newcomer(t, rand.Text())
	gh.RequireSingleSignOn()
	r := serve(t, config)
	upstream, err := url.Parse(r.url)
	check(t, err)
	proxy := httptest.NewServer(http.StripPrefix("/gate", &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(upstream)
		request.Out.Header.Set("X-Forwarded-For", "192.0.2.1")
	}}))
	defer proxy.Close()
	b := browsertest.Start(t)
	b.Load(http.StatusOK, chromedp.Navigate(strings.Replace(r.link(), r.url, proxy.URL+"/gate", 1)))
	b.Load(http.StatusBadRequest, chromedp.SetValue("#organization", "acme"), chromedp.SetValue("#public_url", "http://localhost:8080"), chromedp.Click("#review"))
	b.Look("form")
	b.Load(http.StatusOK, chromedp.SetValue("#public_url", "http://holdgate.example.invalid/setup"), chromedp.Click("#review"))
	b.Look("review")
	b.Load(http.StatusOK, chromedp.Click("#edit"))
	b.Load(http.StatusOK, chromedp.SetValue("#public_url", publicURL), chromedp.Click("#review"))
	b.Load(http.StatusOK, chromedp.Click("#register"))
	b.Load(http.StatusOK, chromedp.NavigateBack())
	b.Load(http.StatusOK, chromedp.Click("#register"))

	gh.Fail(githubtest.Fault{Operation: "apps/create-from-manifest", Status: http.StatusServiceUnavailable, Times: 1})
	b.Load(http.StatusBadGateway, chromedp.Click("#sign-on"))
	b.Look("failed")
	b.Load(http.StatusOK, chromedp.Click("#reload"))
	b.Load(http.StatusOK, chromedp.Reload())
	b.Look("done")

	if text := b.Text(); !strings.Contains(text, "holdgate protect acme --apply --bypass-team TEAM") {
		t.Errorf("the last page reads:\n%s", text)
	}
	if m := gh.Manifest(); m.Organization != "acme" || !strings.HasPrefix(m.Name, "holdgate-") || m.RedirectURL != proxy.URL+"/gate/setup/callback" {
		t.Errorf("registered %+v", m)
	}
	r.visit(r.url+"/readyz", nil, http.StatusOK)
}
