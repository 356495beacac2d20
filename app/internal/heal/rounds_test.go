package heal_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/heal"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestRoundsAreSharedAndEveryStartHasOne(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	start := time.Now()
	var got []int
	for _, asked := range []struct {
		after    time.Duration
		starting bool
	}{
		{0, true}, {0, false}, {time.Second, true}, {2 * time.Second, true},
		{heal.Interval, false}, {2 * heal.Interval, false}, {2 * heal.Interval, false},
	} {
		w.Must(w.Reconciler.Healer.TendAt(w.Context(), start.Add(asked.after), asked.starting))
		rounds := slices.DeleteFunc(w.During(func() { w.Drain() }), func(r githubtest.Request) bool { return r.Operation != "apps/list-installations" })
		got = append(got, len(rounds))
	}
	if diff := cmp.Diff([]int{1, 0, 1, 1, 1, 1, 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestHealingIsQuietWhereGitHubLacksItsRoutes(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotFound, http.StatusNotImplemented} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			w := reconciletest.NewFullWorld(t, "")
			var log bytes.Buffer
			w.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
			w.Restart()
			for _, operation := range []string{
				"apps/list-webhook-deliveries", "apps/list-installations", "apps/list-repos-accessible-to-installation",
				"repos/get", "pulls/list", "git/list-matching-refs",
			} {
				w.Hub.Fail(githubtest.Fault{Operation: operation, Status: status})
			}
			pull := w.Open("topic", reconciletest.CleanChange)
			w.Heal()
			w.Heal()
			w.Shows(pull.Head(), "holdgate", reconciletest.Success)
			if got := strings.Count(log.String(), "\n"); got != 5 {
				t.Errorf("got %d warnings, want one for each list:\n%s", got, &log)
			}
			w.Repo.Rename(w.Maintainer, "gadgets")
			w.Settle(pull.Push(w.Author, githubtest.Files{"more.txt": "More\n"}))
			w.Shows(pull.Head(), "holdgate", reconciletest.Success)
			w.KnownAs("acme/gadgets")
		})
	}
}

func TestAFailingRoundGivesWayToTheNext(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	w.Hub.Fail(githubtest.Fault{Status: http.StatusBadGateway})
	job := heal.RoundJob(store.TaskHeal)
	if w.Reconciler.Run(w.Context(), job) == nil {
		t.Error("a new job ended")
	}
	job.Due = job.Due.Add(-heal.Interval)
	w.Must(w.Reconciler.Run(w.Context(), job))
}
