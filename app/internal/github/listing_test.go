package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var someCommit = strings.Repeat("a", 40)

func replying(body string) *Repo {
	return scripted(func(*http.Request) (int, string) { return http.StatusOK, body })
}

func TestPartialListsAreErrors(t *testing.T) {
	t.Parallel()
	ctx, errs := t.Context(), map[string]error{}
	_, errs["checks"] = replying(`{"total_count": 2, "check_runs": [{"id": 1}]}`).NewestChecks(ctx, someCommit, 1)
	_, errs["repositories"] = replying(`{"total_count": 1, "repositories": []}`).app.InstalledOn(ctx, 1)
	_, errs["secrets"] = replying(`{"total_count": 1}`).SecretNames(ctx, RepositorySecrets)
	_, errs["runs"] = replying(`{"total_count": 1, "workflow_runs": []}`).RunsAt(ctx, someCommit)
	_, errs["waiting runs"] = replying(`{"total_count": 1, "workflow_runs": []}`).RunsWithStatus(ctx, "waiting")
	_, errs["branches"] = replying(`[{"ref": "refs/heads/queue/a"}]`).TipsUnder(ctx, "queue/")
	for name, err := range errs {
		if err == nil || IsFinal(err) {
			t.Errorf("%s: got %v, want an error that is tried again", name, err)
		}
	}
	if _, err := replying(`[]`).Writers(ctx); !errors.Is(err, ErrNotFound) {
		t.Errorf("no writers: got %v", err)
	}
	if _, err := replying(`{"total_count": 0}`).app.InstalledOn(ctx, 1); !IsUnavailable(err) {
		t.Errorf("no list of repositories: got %v", err)
	}
	if _, err := replying(`{"total_count": 0}`).Environments(ctx); err != nil {
		t.Errorf("a total of none needs no list: got %v", err)
	}
}

func TestUnfinishedRunsAreFoundPastTheCap(t *testing.T) {
	t.Parallel()
	repo := scripted(func(request *http.Request) (int, string) {
		page := func(total int, runs ...string) (int, string) {
			return http.StatusOK, fmt.Sprintf(`{"total_count": %d, "workflow_runs": [%s]}`, total, strings.Join(runs, ","))
		}
		run := func(id int, status string) string {
			return fmt.Sprintf(`{"id": %d, "status": %q, "head_sha": %q}`, id, status, someCommit)
		}
		switch request.URL.Query().Get("status") {
		case "":
			return page(5000, run(3, "completed"), run(2, "queued"))
		case "in_progress":
			return page(2, run(2, "in_progress"), run(1, "in_progress"))
		}
		return page(0)
	})
	var got []string
	for _, run := range must(repo.RunsAt(t.Context(), someCommit)) {
		got = append(got, fmt.Sprint(run.ID, " ", run.Status))
	}
	if diff := cmp.Diff([]string{"2 in_progress", "1 in_progress", "3 completed"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnlistedCommitsMayHideAMergeBase(t *testing.T) {
	t.Parallel()
	compared := &comparison{MergeBase: listedCommit{SHA: "base"}, TotalCommits: 2, Commits: []listedCommit{{SHA: "head"}}}
	if diff := cmp.Diff([]string{"base", "target"}, must(new(Reader).mergeBases(t.Context(), "target", compared))); diff != "" {
		t.Error(diff)
	}
}

func TestPushersSinceLooksPastTheFirstPage(t *testing.T) {
	t.Parallel()
	repo := answering(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", `<http://127.0.0.1/?after=more>; rel="next"`)
		if r.URL.Query().Has("after") {
			fmt.Fprint(w, `[{"after": "b", "actor": {"id": 2}}, {"after": "cleared", "actor": {"id": 3}}]`)
		} else {
			fmt.Fprint(w, `[{"after": "a", "actor": {"id": 1}}]`)
		}
	})
	if got := must(repo.PushersSince(t.Context(), "main", "cleared")); len(got) != 2 || got[1].ID != 2 {
		t.Errorf("got %v", got)
	}
	if _, err := repo.Pushers(t.Context(), "main"); !errors.Is(err, errCutShort) {
		t.Errorf("a log without end: got %v", err)
	}
}
