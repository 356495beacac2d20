package setup

import (
	"context"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// A rig is a Wizard without the rest of the server, for what the tests of package app cannot arrange.
type rig struct {
	*Wizard
	t          *testing.T
	mux        http.ServeMux
	log        strings.Builder
	background sync.WaitGroup
	starts     int
}

// newRig probes nothing, so that the GitHub URL may be a real one.
func newRig(t *testing.T, githubURL string) *rig {
	r := &rig{t: t}
	var err error
	r.Wizard, err = New(Options{
		GitHubURL: githubURL, File: filepath.Join(t.TempDir(), "credentials"), Log: slog.New(slog.NewTextHandler(&r.log, nil)),
		Go:    func(work func(context.Context)) { r.background.Go(func() { work(t.Context()) }) },
		Start: func(Credentials) error { r.starts++; return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	r.probe = func(context.Context, *url.URL) error { return nil }
	r.Route(&r.mux)
	return r
}

func (r *rig) get(address string, status int, text string) string {
	r.t.Helper()
	reply := httptest.NewRecorder()
	if r.mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, address, nil)); reply.Code != status || !strings.Contains(reply.Body.String(), text) {
		r.t.Errorf("%s: got %d, want %d with %q:\n%s", address, reply.Code, status, text, reply.Body)
	}
	return reply.Body.String()
}

func (r *rig) reviewFor(organization string) string {
	return r.Link("") + "&step=review&name=gate&public_url=https://example.invalid&organization=" + organization
}

// confirm returns where the stand-in sends the browser.
func (r *rig) confirm() string {
	form := regexp.MustCompile(`(?s)action="(.*?)".*name="manifest" value="(.*?)"`).FindStringSubmatch(r.get(r.reviewFor(""), http.StatusOK, ""))
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.PostForm(form[1], url.Values{"manifest": {html.UnescapeString(form[2])}})
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.Header.Get("Location")
}

func TestTheReviewLeadsToTheWebHost(t *testing.T) {
	t.Parallel()
	for api, web := range map[string]string{
		"https://api.github.com/":                 "https://github.com/",
		"https://api.acme.ghe.com":                "https://acme.ghe.com/",
		"https://git.example.invalid:8443/api/v3": "https://git.example.invalid:8443/",
		"https://api.example.invalid/api/v3/":     "https://api.example.invalid/",
	} {
		r := newRig(t, api)
		r.get(r.reviewFor(""), http.StatusOK, `action="`+web+"settings/apps/new?state=")
		r.get(r.reviewFor("acme"), http.StatusOK, `action="`+web+"organizations/acme/settings/apps/new?state=")
	}
}

func TestGitHubHangsInTheExchange(t *testing.T) {
	t.Parallel()
	hub := githubtest.New(t, githubtest.App{})
	r := newRig(t, hub.Enterprise())
	callback, answer := r.confirm(), make(chan struct{})
	hub.OnRequest(func(githubtest.Request) { <-answer })
	r.patience = time.Millisecond
	for range 2 {
		r.get(callback, http.StatusGatewayTimeout, "reload this page")
	}

	r.patience = time.Minute
	var reloads sync.WaitGroup
	for range 3 {
		reloads.Go(func() { r.get(callback, http.StatusOK, "holdgate protect") })
	}
	close(answer)
	reloads.Wait()
	r.background.Wait()
	address, _ := url.Parse(callback)
	if log := r.log.String(); !strings.Contains(log, "still waits for GitHub") || strings.Contains(log, address.Query().Get("code")) {
		t.Errorf("the log reads:\n%s", log)
	}
	if calls := hub.Requests(); len(calls) != 1 || r.starts != 1 {
		t.Errorf("got the calls %v, and %d starts", calls, r.starts)
	}

	r.get(callback, http.StatusOK, "<pre>"+r.latest.newSecret+"</pre>")
	r.latest.endedAt = time.Now().Add(-secretShownFor)
	if strings.Contains(r.get(callback, http.StatusOK, "holdgate protect"), r.latest.newSecret) {
		t.Error("the webhook secret still shows")
	}
}

func TestAFolderThatTakesNoFileIsNamedFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, "https://git.example.invalid/api/v3")
	if err := os.Remove(filepath.Dir(r.options.File)); err != nil {
		t.Fatal(err)
	}
	r.get(r.Link(""), http.StatusServiceUnavailable, "cannot be stored")
}
