package app

import (
	"crypto/rand"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// The App has only what set-up asked GitHub for, and the server is never restarted.
func TestFromSetupToRelease(t *testing.T) {
	t.Parallel()
	gh, config := newcomer(t, rand.Text())
	gh.LimitRate(githubtest.RateLimit{Calls: 5000, Window: time.Hour, Status: http.StatusForbidden})
	config.MetricsListen = "127.0.0.1:0"
	r := serve(t, config)
	r.visit(r.confirm("acme"), nil, http.StatusOK, "Install the App")

	repo := gh.NewRepo("acme", "widgets", githubtest.Files{"README.md": "Widgets\n"})
	author, maintainer := gh.User("author"), gh.User("maintainer")
	repo.Grant(author, githubtest.Write)
	repo.Grant(maintainer, githubtest.Maintain)
	head := repo.Commit(repo.Tip(githubtest.DefaultBranch), githubtest.Files{".envrc": "./setup.sh\n"})
	concludes := func(conclusion string, sent githubtest.Deliveries) githubtest.CheckRun {
		t.Helper()
		for _, delivery := range sent {
			r.do(delivery.Request(t.Context(), r.url+"/webhook"), http.StatusAccepted)
		}
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			got, _ := repo.Check(head, "holdgate")
			if got.Conclusion == conclusion {
				return got
			}
			if time.Now().After(deadline) {
				log, err := os.ReadFile(r.logFile)
				check(t, err)
				t.Fatalf("the check is %q, want %q:\n%s", got.Conclusion, conclusion, log)
			}
		}
	}

	pushed := repo.Push(author, "topic", head)
	_, opened := repo.Open(author, "topic", githubtest.DefaultBranch)
	held := concludes("action_required", append(pushed, opened...))
	r.logged(`msg="check published"`)
	metrics := "http://" + r.logged(`metrics=(\S+)`) + "/metrics"
	r.visit(metrics, nil, http.StatusOK, "holdgate_holds 1\n", "holdgate_database_up 1\n", "holdgate_queue_age_seconds ", "holdgate_job_errors_total 0\n",
		`holdgate_deliveries_total{code="202"} 2`, `holdgate_github_requests_total{code="201"}`, `holdgate_rate_limit_remaining{installation="`)
	r.visit(r.url+"/metrics", nil, http.StatusNotFound)

	concludes("success", repo.Press(maintainer, held, "approve"))
	r.logged(`msg=audit .*repo=acme/widgets .*actor=maintainer `)
	r.logged(`(?s)msg="check published".*state=released`)
	r.visit(metrics, nil, http.StatusOK, "holdgate_holds 0\n", `holdgate_verdicts_total{state="held"}`, "holdgate_time_to_verdict_seconds_count")
}
