package app

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// browser starts headless Chromium, or skips the test.
func browser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium on PATH")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(900, 700), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-back-forward-cache", true), // so that Back asks the server, as it does after a while
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// look wants the page to follow both colour schemes, which also shows that its policy admits its
// style. `go test -artifacts` keeps the screenshots.
func look(ctx context.Context, t *testing.T, name string) {
	t.Helper()
	for scheme, want := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(15, 18, 22)"} {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check(t, err)
		got, err := chromedp.Run(ctx, chromedp.Evaluate[string]("getComputedStyle(document.body).backgroundColor"))
		check(t, err)
		if got != want {
			t.Errorf("%s, %s: the background is %s, want %s", name, scheme, got, want)
		}
		picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+"-"+scheme+".png"), picture, 0o600))
	}
}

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
	ctx := browser(t)
	load := func(status int64, steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		response, err := chromedp.RunResponse(ctx, steps...)
		check(t, err)
		if response.Status != status {
			t.Fatalf("%s: got %d, want %d", response.URL, response.Status, status)
		}
	}
	load(http.StatusOK, chromedp.Navigate(strings.Replace(r.link(), r.url, proxy.URL+"/gate", 1)))
	load(http.StatusBadRequest, chromedp.SetValue("#organization", "acme"), chromedp.SetValue("#public_url", "http://localhost:8080"), chromedp.Click("#review"))
	look(ctx, t, "form")
	load(http.StatusOK, chromedp.SetValue("#public_url", "http://holdgate.example.invalid/setup"), chromedp.Click("#review"))
	look(ctx, t, "review")
	load(http.StatusOK, chromedp.Click("#edit"))
	load(http.StatusOK, chromedp.SetValue("#public_url", publicURL), chromedp.Click("#review"))
	load(http.StatusOK, chromedp.Click("#register"))
	load(http.StatusOK, chromedp.NavigateBack())
	load(http.StatusOK, chromedp.Click("#register"))

	gh.Fail(githubtest.Fault{Operation: "apps/create-from-manifest", Status: http.StatusServiceUnavailable, Times: 1})
	load(http.StatusBadGateway, chromedp.Click("#sign-on"))
	look(ctx, t, "failed")
	load(http.StatusOK, chromedp.Click("#reload"))
	load(http.StatusOK, chromedp.Reload())
	look(ctx, t, "done")

	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
	check(t, err)
	if !strings.Contains(text, "holdgate protect acme --apply --bypass-team TEAM") {
		t.Errorf("the last page reads:\n%s", text)
	}
	if m := gh.Manifest(); m.Organization != "acme" || !strings.HasPrefix(m.Name, "holdgate-") || m.RedirectURL != proxy.URL+"/gate/setup/callback" {
		t.Errorf("registered %+v", m)
	}
	r.visit(r.url+"/readyz", nil, http.StatusOK)
}
