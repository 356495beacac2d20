package await_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/await"
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

const (
	ours, theirs = 5, 6
	success      = `"success"`
	hold         = `"action_required"`
)

var commit = strings.Repeat("a", 40)

func run(id, app int, name, conclusion string) string {
	return fmt.Sprintf(`{"id": %d, "app": {"id": %d}, "name": %q, "conclusion": %s, "head_sha": %q}`, id, app, name, conclusion, commit)
}

// listing ignores every filter of the request.
func listing(runs ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"check_runs": [%s]}`, strings.Join(runs, ","))
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestWait(t *testing.T) {
	t.Parallel()
	type replies = []http.HandlerFunc
	passing := listing(run(1, ours, "holdgate", success))
	for name, test := range map[string]struct {
		replies replies // the time is up at once if there is only one
		want    string
	}{
		"pull request":       {replies{passing}, "pass"},
		"push":               {replies{listing(run(1, ours, "holdgate: push", success))}, "pass"},
		"released":           {replies{listing(run(2, ours, "holdgate", success), run(1, ours, "holdgate", hold))}, "pass"},
		"revoked":            {replies{listing(run(1, ours, "holdgate", success), run(2, ours, "holdgate", hold))}, "hold"},
		"in doubt again":     {replies{listing(run(1, ours, "holdgate", success), run(2, ours, "holdgate", "null"))}, "error"},
		"push is stricter":   {replies{listing(run(2, ours, "holdgate", success), run(1, ours, "holdgate: push", hold))}, "hold"},
		"pull is stricter":   {replies{listing(run(1, ours, "holdgate", hold), run(2, ours, "holdgate: push", success))}, "hold"},
		"another App":        {replies{listing(run(2, theirs, "holdgate", success), run(1, ours, "holdgate", hold))}, "hold"},
		"another commit":     {replies{listing(strings.Replace(run(1, ours, "holdgate", success), commit, "b", 1))}, "error"},
		"scratch base":       {replies{listing(run(1, ours, "holdgate (scratch)", success))}, "error"},
		"a deploy's check":   {replies{listing(run(1, ours, "holdgate: deploy preview", success))}, "error"},
		"neutral":            {replies{listing(run(1, ours, "holdgate", `"neutral"`))}, "error"},
		"empty reply":        {replies{status(http.StatusOK)}, "error"},
		"outage to the end":  {replies{status(http.StatusBadGateway)}, "error"},
		"late verdict":       {replies{listing(), listing(run(1, ours, "holdgate", hold)), passing}, "pass"},
		"outage that passes": {replies{status(http.StatusBadGateway), status(http.StatusServiceUnavailable), passing}, "pass"},
		"bad token":          {replies{status(http.StatusUnauthorized), passing}, "error"},
		"unknown commit":     {replies{status(http.StatusUnprocessableEntity), passing}, "error"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { test.replies[calls.Add(1)-1](w, r) }))
			defer server.Close()
			api, err := github.WithToken(server.URL, "token")
			if err != nil {
				t.Fatal(err)
			}
			cleared, err := await.Wait{
				Repo: api.Repo(gate.Repo{Name: "acme/widgets"}), Commit: commit, AppID: ours,
				Timeout: time.Duration(len(test.replies)-1) * time.Minute, Progress: io.Discard,
			}.Run(t.Context())
			if cleared != (test.want == "pass") || (err != nil) != (test.want == "error") {
				t.Errorf("got %t, %v; want %s", cleared, err, test.want)
			}
		})
	}
}
