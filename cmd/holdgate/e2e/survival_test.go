package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// The server is killed whenever it asks for one pull request, as if judging that had used up its memory.
func TestAJobThatKeepsKillingTheServerIsGivenUp(t *testing.T) {
	t.Parallel()
	forEach(t, engines, func(t *testing.T, e engine) {
		w := newStoppedWorld(t, e)
		var fatalPath atomic.Pointer[string]
		var asked atomic.Int32
		target, err := url.Parse(w.githubURL)
		check(t, err)
		forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
		front := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			if path := fatalPath.Load(); path != nil && strings.HasSuffix(r.URL.Path, *path) {
				asked.Add(1)
				<-r.Context().Done()
				return
			}
			forward.ServeHTTP(reply, r)
		}))
		t.Cleanup(front.Close)
		w.githubURL = front.URL + target.Path
		w.launch()

		fatal, opened := w.proposal("fatal", clean)
		fatalPath.Store(new(fmt.Sprint("/pulls/", fatal.Number)))
		w.send(deliveries{opened})
		for crashes := range int32(5) {
			eventually(t, "the job to run", func() bool { return asked.Load() > crashes })
			w.kill()
			w.start()
		}
		eventually(t, "the job to be given up", func() bool { return strings.Contains(w.log(), "job given up: the server keeps dying") })

		other := w.opening("other", held, true)
		w.send(deliveries{other.delivery})
		eventually(t, "a verdict on another pull request", func() bool {
			run, _ := w.repo.Check(other.commit, checkName)
			return run.Conclusion != ""
		})
		other.want()
		w.wantNeverPassed(fatal)
	})
}

func TestNotReadyWhileTheDatabaseRefusesWrites(t *testing.T) {
	t.Parallel()
	w := newWorldOn(t, sqlite)
	for _, step := range []struct {
		statement string
		status    int
	}{
		{`CREATE TRIGGER no_room BEFORE INSERT ON moments BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END`, http.StatusServiceUnavailable},
		{`DROP TRIGGER no_room`, http.StatusOK},
	} {
		_, err := w.db.ExecContext(t.Context(), step.statement)
		check(t, err)
		if status, body := get(t, w.url+"/readyz"); status != step.status {
			t.Errorf("GET /readyz = %d %s, want %d", status, body, step.status)
		}
	}
	wantText(t, w.log(), "disk is full")
}

func TestWhiteSpaceRoundTheSecretIsNamed(t *testing.T) {
	t.Parallel()
	w := newStoppedWorld(t, defaultEngine())
	w.secret += "\n"
	w.launch()
	wantText(t, w.log(), "the webhook secret has white space round it")
	if status := w.post(w.opening("topic", clean, false).delivery); status != http.StatusUnauthorized {
		t.Errorf("a delivery was answered with %d, want 401", status)
	}
	wantText(t, w.log(), "wrong signature: the server's webhook secret has white space")
}
