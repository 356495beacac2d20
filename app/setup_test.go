package app

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/setup"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const publicURL = "https://holdgate.example.invalid"

// A run is one start of the server.
type run struct {
	t            *testing.T
	logFile, url string
	// stop is cancel, and then waits.
	cancel, stop func()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newcomer(t *testing.T, secret string) (*githubtest.GitHub, Config) {
	gh := githubtest.New(t, githubtest.App{Permissions: map[string]string{"checks": "read"}, WebhookSecret: secret})
	return gh, Config{GitHubURL: gh.Enterprise(), Listen: "127.0.0.1:0", Database: filepath.Join(t.TempDir(), "holdgate.db")}
}

func serve(t *testing.T, config Config) *run {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	config.Log = slog.New(slog.NewTextHandler(log, nil))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		defer log.Close()
		if err := Serve(ctx, config); err != nil {
			t.Error(err)
		}
	})
	r := &run{t: t, logFile: log.Name(), cancel: cancel, stop: func() { cancel(); running.Wait() }}
	t.Cleanup(r.stop)
	r.url = "http://" + r.logged(`address=(\S+)`)
	return r
}

// logged waits for a pattern in the log, and returns its last group.
func (r *run) logged(pattern string) string {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		log, err := os.ReadFile(r.logFile)
		check(r.t, err)
		if match := regexp.MustCompile(pattern).FindSubmatch(log); match != nil {
			return string(match[len(match)-1])
		}
		if r.t.Failed() || time.Now().After(deadline) {
			r.t.Fatalf("no %s in the log:\n%s", pattern, log)
		}
	}
}

func (r *run) link() string { return r.logged(`link="(\S+)"`) }

// visit gets a page, or posts a form to it, and wants a status and some texts.
func (r *run) visit(address string, form url.Values, status int, texts ...string) (string, http.Header) {
	r.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(r.t.Context(), method, address, strings.NewReader(form.Encode()))
	check(r.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r.do(request, status, texts...)
}

func (r *run) do(request *http.Request, status int, texts ...string) (string, http.Header) {
	r.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(request)
	check(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(r.t, err)
	if response.StatusCode != status {
		r.t.Fatalf("%s: got %d, want %d:\n%s", request.URL, response.StatusCode, status, body)
	}
	for _, text := range texts {
		if !strings.Contains(string(body), text) {
			r.t.Errorf("%s lacks %q:\n%s", request.URL, text, body)
		}
	}
	return string(body), response.Header
}

// review returns the address of the review of some answers.
func (r *run) review(organization, public string) string {
	return r.link() + "&" + url.Values{"step": {"review"}, "organization": {organization}, "name": {"gate"}, "public_url": {public}}.Encode()
}

// confirm fills in the form, confirms on GitHub, and returns where GitHub sends the browser.
func (r *run) confirm(organization string) string {
	r.t.Helper()
	review, _ := r.visit(r.review(organization, publicURL), nil, http.StatusOK)
	return r.submit(review)
}

// submit is confirm, from a review that is open.
func (r *run) submit(review string) string {
	r.t.Helper()
	form := regexp.MustCompile(`(?s)action="(.*?)".*name="manifest" value="(.*?)"`).FindStringSubmatch(review)
	_, header := r.visit(html.UnescapeString(form[1]), url.Values{"manifest": {html.UnescapeString(form[2])}}, http.StatusFound)
	return header.Get("Location")
}

// follow returns where the link with an id leads from the page at an address.
func (r *run) follow(address, page, id string) string {
	r.t.Helper()
	base, err := url.Parse(address)
	check(r.t, err)
	target, err := base.Parse(html.UnescapeString(regexp.MustCompile(`id="` + id + `"[^>]* href="(.*?)"`).FindStringSubmatch(page)[1]))
	check(r.t, err)
	return target.String()
}

func (r *run) ping(secret string, status int) {
	r.t.Helper()
	ping := githubtest.Delivery{Event: "ping", Body: []byte("{}"), Signature: githubtest.Sign(secret, []byte("{}"))}
	r.do(ping.Request(r.t.Context(), r.url+"/webhook"), status)
}

func TestFirstRun(t *testing.T) {
	t.Parallel()
	secret := rand.Text()
	gh, config := newcomer(t, secret)
	config.PublicURL = publicURL + "/webhook"
	r := serve(t, config)
	r.logged(`or="` + publicURL + `/setup\?token=`)
	r.visit(r.url+"/readyz", nil, http.StatusServiceUnavailable)
	_, header := r.visit(r.link(), nil, http.StatusOK, publicURL)
	if !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") || header.Get("Referrer-Policy") != "no-referrer" {
		t.Errorf("got the headers %v", header)
	}
	r.visit(r.link(), url.Values{"name": {"<kept>"}, "public_url": {r.url}}, http.StatusBadRequest, "start a tunnel", "&lt;kept&gt;")

	callback := r.confirm("")
	r.visit(callback, nil, http.StatusOK, "/apps/gate/installations/new", "holdgate protect operator --apply\n")
	if m := gh.Manifest(); m.Organization != "" || m.Public || m.Hook.URL != publicURL+"/webhook" || !slices.Equal(m.CallbackURLs, []string{publicURL + "/inbox/callback"}) {
		t.Errorf("registered %+v", m)
	}
	info, err := os.Stat(config.credentialsFile())
	check(t, err)
	if runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the credentials have mode %v", info.Mode())
	}
	r.visit(r.link(), nil, http.StatusNotFound, "This server is set up")
	r.visit(callback+"x", nil, http.StatusNotFound, "This server is set up")
	r.visit(callback, nil, http.StatusOK, "holdgate protect operator")
	r.logged("holdgate protect")
	r.visit(r.url+"/readyz", nil, http.StatusOK)
	r.ping(secret, http.StatusAccepted)
	r.logged("signed in")
	r.stop()

	want := setup.Credentials{
		AppID: githubtest.AppID, PrivateKey: string(githubtest.PrivateKey()), WebhookSecret: secret,
		ClientID: githubtest.ClientID, ClientSecret: githubtest.ClientSecret, GitHubURL: config.GitHubURL + "/", PublicURL: publicURL,
	}
	config.GitHubURL, config.PublicURL = "", ""
	stored, err := config.credentials()
	check(t, err)
	if diff := cmp.Diff(want, stored); diff != "" {
		t.Fatal(diff)
	}
	r = serve(t, config)
	r.visit(r.url+"/setup", nil, http.StatusNotFound)
	r.ping(secret, http.StatusAccepted)
	r.logged("signed in")
	r.stop()

	config.WebhookSecret = rand.Text()
	r = serve(t, config)
	r.ping(config.WebhookSecret, http.StatusAccepted)
	r.ping(secret, http.StatusUnauthorized)
	r.logged("webhook secret and the server's differ")
	r.stop()

	config.AppID = githubtest.AppID + 1
	if _, err := config.credentials(); err == nil {
		t.Error("another App was given the stored key")
	}
}

func TestTheInboxIsOnAsSoonAsSetupIsDone(t *testing.T) {
	t.Parallel()
	const inside = "https://inside.example.invalid"
	for address, want := range map[string]string{"": publicURL, inside + "/inbox/": inside} {
		gh, config := newcomer(t, rand.Text())
		config.Inbox, config.InboxURL = true, address
		r := serve(t, config)
		r.visit(r.url+"/inbox", nil, http.StatusNotFound)
		r.visit(r.confirm("acme"), nil, http.StatusOK)
		r.visit(r.url+"/inbox", nil, http.StatusUnauthorized, want+"/inbox/signin")
		_, header := r.visit(r.url+"/inbox/signin", nil, http.StatusSeeOther)
		callbacks := gh.Manifest().CallbackURLs
		if to := header.Get("Location"); callbacks[0] != want+"/inbox/callback" || !strings.Contains(to, url.QueryEscape(callbacks[0])) {
			t.Errorf("registered the callbacks %s, and signs in at %s", callbacks, to)
		}
	}
}

func TestSetupNeedsItsSecrets(t *testing.T) {
	t.Parallel()
	gh, config := newcomer(t, rand.Text())
	r := serve(t, config)
	callback := r.confirm("acme")
	earlier := len(gh.Requests())
	withoutState, _, _ := strings.Cut(callback, "&state=")
	_, token, _ := strings.Cut(r.link(), "token=")
	for _, address := range []string{r.url + "/setup", r.link() + "x", withoutState, callback + "x", withoutState + "&state=" + token} {
		r.visit(address, nil, http.StatusForbidden, "not valid")
	}
	r.visit(r.url+"/setup", url.Values{"name": {"gate"}, "public_url": {publicURL}}, http.StatusForbidden)
	if calls := gh.Requests()[earlier:]; len(calls) > 0 {
		t.Errorf("a refused request led to %v", calls)
	}
}

func TestSetupSurvivesFailures(t *testing.T) {
	t.Parallel()
	gh, config := newcomer(t, "")
	r := serve(t, config)
	otherTab, _ := r.visit(r.review("acme", "https://other.example.invalid"), nil, http.StatusOK)
	callback := r.confirm("acme")
	gh.Fail(githubtest.Fault{Status: http.StatusNotFound, Times: 1})
	r.visit(callback, nil, http.StatusBadGateway, "404 Not Found")
	r.logged(`set-up failed.*404 Not Found`)
	check(t, os.Mkdir(config.credentialsFile(), 0o700))
	r.visit(callback, nil, http.StatusInternalServerError, "holdgate.db.credentials", "reload")

	form, _ := r.visit(r.link(), nil, http.StatusConflict, "gate is already registered")
	second := r.submit(otherTab)
	surplus, _ := r.visit(second, nil, http.StatusConflict, "Delete the second App")
	r.logged("a second App was made")
	if fromForm, fromSecond := r.follow(r.link(), form, "resume"), r.follow(second, surplus, "resume"); fromForm != callback || fromSecond != callback {
		t.Errorf("the way to %s is given as %s and %s", callback, fromForm, fromSecond)
	}

	check(t, os.Remove(config.credentialsFile()))
	last, _ := r.visit(callback, nil, http.StatusOK, "Set the webhook secret")
	r.ping(regexp.MustCompile(`<pre>(\w+)</pre>`).FindStringSubmatch(last)[1], http.StatusAccepted)
	r.visit(callback, nil, http.StatusOK, last)
	r.visit(second, nil, http.StatusConflict, "Delete the second App")
	if stored, err := config.credentials(); err != nil || stored.PublicURL != publicURL {
		t.Errorf("stored the public URL %q: %v", stored.PublicURL, err)
	}
}

func TestAServerThatStopsKeepsTheKeyOnItsWay(t *testing.T) {
	t.Parallel()
	gh, config := newcomer(t, rand.Text())
	r := serve(t, config)
	callback := r.confirm("acme")
	ctx, hangUp := context.WithCancel(t.Context())
	gh.OnRequest(func(githubtest.Request) {
		hangUp()
		r.cancel()
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, callback, nil)
	check(t, err)
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
	}
	r.stop()
	if stored, err := config.credentials(); err != nil || stored.AppID != githubtest.AppID {
		t.Errorf("stored App %d: %v", stored.AppID, err)
	}
}

func TestAnEnterpriseURLWithoutItsPathIsNamedFirst(t *testing.T) {
	t.Parallel()
	_, config := newcomer(t, rand.Text())
	advice := "set HOLDGATE_GITHUB_URL to " + config.GitHubURL + "/ "
	config.GitHubURL = strings.TrimSuffix(config.GitHubURL, "/api/v3")
	r := serve(t, config)
	r.logged("set-up cannot begin.*" + advice)
	r.visit(r.link(), nil, http.StatusServiceUnavailable, advice)
	r.visit(r.review("acme", publicURL), nil, http.StatusServiceUnavailable, advice)
}

func TestTheReview(t *testing.T) {
	t.Parallel()
	gh, config := newcomer(t, rand.Text())
	r := serve(t, config)
	address := r.review("acme", publicURL)
	review, _ := r.visit(address, nil, http.StatusOK)
	if strings.Contains(review, "Warning") {
		t.Errorf("good answers got a warning:\n%s", review)
	}
	r.visit(r.follow(address, review, "edit"), nil, http.StatusOK, `value="acme"`, `value="gate"`, `value="`+publicURL+`"`)
	r.visit(r.link(), url.Values{"name": {"gate"}, "public_url": {publicURL}}, http.StatusOK, "Review gate")

	r.visit(r.review("", "https://"+publicURL), nil, http.StatusBadRequest, "has // twice")
	r.visit(r.review("", "http://holdgate.example.invalid"), nil, http.StatusOK, "plain http")
	r.visit(r.review("", publicURL+"/setup"), nil, http.StatusOK, "ended in /setup", publicURL+"/webhook")
	gh.Fail(githubtest.Fault{Status: http.StatusNotFound})
	r.visit(address, nil, http.StatusOK, "does not answer at "+config.GitHubURL)
}

func TestTheBrowserReturnsTheWayItCame(t *testing.T) {
	t.Parallel()
	_, config := newcomer(t, rand.Text())
	r := serve(t, config)
	_, query, _ := strings.Cut(r.link(), "?")
	const inside = "https://inside.example.invalid"
	for _, test := range []struct {
		header http.Header
		want   string
	}{
		{http.Header{}, r.url},
		{http.Header{"X-Forwarded-For": {"192.0.2.1"}}, r.url},
		{http.Header{"X-Forwarded-For": {"192.0.2.1"}, "Referer": {inside + "/gate/setup?" + query}}, inside + "/gate"},
		{http.Header{"X-Forwarded-Host": {"inside.example.invalid, next.example.invalid"}, "X-Forwarded-Proto": {"https"}}, inside},
		{http.Header{"X-Forwarded-Host": {"holdgate.example.invalid"}}, publicURL},
		{http.Header{"Referer": {inside + "/setup"}}, r.url},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, r.review("", publicURL), nil)
		check(t, err)
		request.Header = test.header
		review, _ := r.do(request, http.StatusOK)
		if got := r.submit(review); !strings.HasPrefix(got, test.want+"/setup/callback?") {
			t.Errorf("%v: sent back to %s, want %s", test.header, got, test.want)
		}
	}
}

func TestServeLogsWhatGitHubFindsWrong(t *testing.T) {
	t.Parallel()
	other, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	for want, spoil := range map[string]func(*Config){
		`refuses the private key`: func(c *Config) {
			c.PrivateKey = pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(other)})
		},
		`no App of this id`:                          func(c *Config) { c.AppID++ },
		`missing=.*checks \(write\).*push \(event\)`: func(*Config) {},
	} {
		_, config := newcomer(t, t.Name())
		config.AppID, config.PrivateKey, config.WebhookSecret = githubtest.AppID, githubtest.PrivateKey(), t.Name()
		spoil(&config)
		r := serve(t, config)
		r.logged(want)
		r.visit(r.url+"/readyz", nil, http.StatusOK)
	}
}
