package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const testSecret = "not-a-real-secret"

// serve answers with a handler, except for the token request of installation 1.
func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/", handler)
	mux.HandleFunc("/app/installations/1/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"token": %q, "expires_at": "2999-01-01T00:00:00Z"}`, testSecret)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// callEveryClient returns the error of one call with each kind of credential.
func callEveryClient(ctx context.Context, base string) map[string]error {
	app, errs := must(NewApp(base, 1, githubtest.PrivateKey())), map[string]error{}
	_, errs["installation"] = app.Repo(gate.Repo{Installation: 1, Name: "acme/widgets"}).BranchNames(ctx)
	_, errs["token request"] = app.Repo(gate.Repo{Installation: 2, Name: "acme/widgets"}).BranchNames(ctx)
	_, errs["App"] = app.Registration(ctx)
	_, errs["user"] = must(WithToken(base, testSecret)).Repo(gate.Repo{Name: "acme/widgets"}).BranchNames(ctx)
	_, errs["manifest"] = Register(ctx, must(ParseBase(base)), testSecret)
	return errs
}

func TestCredentialsStayOnTheConfiguredHost(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s reached another port", r.URL) })
	redirect := http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP
	for client, err := range callEveryClient(t.Context(), serve(t, redirect)) {
		if err == nil || client != "token request" && !errors.Is(err, wire.ErrOtherHost) {
			t.Errorf("%s: got %v", client, err)
		}
	}
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("page") {
			w.Header().Set("Link", fmt.Sprintf(`<%s/?page=2>; rel="next"`, elsewhere))
		}
		fmt.Fprint(w, `[{"name": "a"}]`)
	})
	repo := must(WithToken(base, testSecret)).Repo(gate.Repo{Name: "acme/widgets"})
	if names := must(repo.BranchNames(t.Context())); len(names) != 2 {
		t.Errorf("with a Link to another host: got %v", names)
	}
	for _, address := range []string{elsewhere, strings.Replace(base, "http:", "https:", 1), strings.Replace(base, "127.0.0.1", "localhost", 1)} {
		if _, _, err := get[struct{}](t.Context(), repo, address); !errors.Is(err, wire.ErrOtherHost) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestErrorsHoldNoCredential(t *testing.T) {
	t.Parallel()
	var secrets sync.Map
	secrets.Store(testSecret, true)
	errs := callEveryClient(t.Context(), serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		secrets.Store(cmp.Or(secret, testSecret), true)
		http.Error(w, fmt.Sprintf(`{"message": "refused %s"}`, secret), http.StatusBadRequest)
	}))
	_, errs["user info"] = ParseBase("https://user:" + testSecret + "@example.invalid")
	for client, err := range errs {
		for secret := range secrets.Range {
			if err == nil || strings.Contains(err.Error(), fmt.Sprint(secret)) {
				t.Errorf("%s: got %v", client, err)
			}
		}
	}
}

func TestARenamedRepositoryIsFollowed(t *testing.T) {
	t.Parallel()
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		rest, old := strings.CutPrefix(r.URL.Path, "/repos/acme/widgets")
		switch body := must(io.ReadAll(r.Body)); {
		case old && r.Method == http.MethodGet:
			http.Redirect(w, r, "/repositories/7"+rest, http.StatusMovedPermanently)
		case old:
			http.Redirect(w, r, "/repositories/7"+rest, http.StatusTemporaryRedirect)
		case r.Header.Get("Authorization") == "token "+testSecret && (r.Method == http.MethodGet || len(body) > 0):
			fmt.Fprint(w, `{"id": 7, "full_name": "acme/gadgets", "default_branch": "main"}`)
		}
	})
	app := must(NewApp(base, 1, githubtest.PrivateKey()))
	var statuses []int
	app.OnReply(func(status int) { statuses = append(statuses, status) })
	repo := app.Repo(gate.Repo{Installation: 1, Name: "acme/widgets"})
	name, comment := must(repo.Overview(t.Context())).FullName, must(repo.CreateComment(t.Context(), 1, "text"))
	if name != "acme/gadgets" || comment != 7 || !slices.Equal(statuses, []int{200, 301, 200, 307, 200}) {
		t.Errorf("got %q and comment %d, by way of %v", name, comment, statuses)
	}
}

func TestRepliesAreBoundedInTime(t *testing.T) {
	t.Parallel()
	for _, stalled := range []string{"access_tokens", "branches"} {
		inBubble(t, func(t *testing.T, b bubble) {
			b.app.SetTransport(roundTripFunc(func(request *http.Request) (*http.Response, error) {
				if !strings.HasSuffix(request.URL.Path, stalled) {
					return b.hub.RoundTrip(request)
				}
				body, writer := io.Pipe()
				context.AfterFunc(request.Context(), func() { writer.CloseWithError(request.Context().Err()) }) // as a connection would
				return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: body}, nil
			}))
			start := time.Now()
			if _, err := b.BranchNames(t.Context()); err == nil || time.Since(start) != time.Minute {
				t.Errorf("%s: got %v after %s", stalled, err, time.Since(start))
			}
		})
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestNoPartOfALongTokenIsQuoted(t *testing.T) {
	t.Parallel()
	for _, quoted := range []int{100, 500} {
		_, _, repo := standIn(t, githubtest.Files{"README.md": ""})
		network := repo.app.host.Transport
		var token string
		repo.app.SetTransport(roundTripFunc(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodGet {
				return network.RoundTrip(request)
			}
			token = strings.TrimPrefix(request.Header.Get("Authorization"), "token ")
			body := strings.NewReader(fmt.Sprintf(`{"message": "refused %.*s (cut short)"}`, quoted, token))
			return &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{}, Body: io.NopCloser(body)}, nil
		}))
		if _, err := repo.Tip(t.Context(), "main"); err == nil || len(token) <= quoted || Reason(err) != "400 refused REDACTED (cut short)" {
			t.Errorf("%d of %d characters: got %v", quoted, len(token), err)
		}
	}
}
