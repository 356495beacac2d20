package reconcile

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// newHealingWorld has an App that hears of, and may do, all that healing concerns.
func newHealingWorld(t *testing.T, policyText string) *world {
	t.Helper()
	w := newWorld(t, policyText)
	w.hub.Subscribe("repository", "merge_group", "deployment_protection_rule")
	for _, name := range []string{"pull_requests", "actions", "deployments", "merge_queues"} {
		w.hub.SetPermission(name, "write")
	}
	return w
}

// step runs the oldest queued job, whatever its time.
func (w *world) step() (job store.Job, ran bool, failure error) {
	w.Helper()
	ran, err := w.reconciler.store.Step(w.Context(), func(int) int { return 0 }, func(ctx context.Context, next store.Job) error {
		job, failure = next, w.reconciler.Run(ctx, next)
		return failure
	})
	w.must(err)
	return job, ran, failure
}

// drain empties the queue, and returns the jobs that judged something. One may fail once, as when it finds that its repository has moved.
func (w *world) drain() (judging []store.Job) {
	w.Helper()
	for failures := 0; ; {
		job, ran, err := w.step()
		if err != nil {
			if failures++; failures > 1 {
				w.Fatalf("job %+v: %v", job, err)
			}
		}
		if !ran {
			return judging
		} else if job.Task == "" {
			judging = append(judging, job)
		}
	}
}

func (w *world) heal() (judging []store.Job) {
	w.Helper()
	w.must(w.reconciler.Heal(w.Context()))
	return w.drain()
}

func (w *world) settle(deliveries ...githubtest.Deliveries) {
	w.Helper()
	w.deliver(slices.Concat(deliveries...))
	w.drain()
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// shows checks a conclusion without running a job. It is "" if there is no check.
func (w *world) shows(commit, name, conclusion string) githubtest.CheckRun {
	w.Helper()
	run, _ := w.repo.Check(commit, name)
	if run.Conclusion != conclusion {
		w.Fatalf("%s: got conclusion %q, want %q", name, run.Conclusion, conclusion)
	}
	return run
}

// unheard opens a pull request whose events are lost.
func (w *world) unheard(branch string, change githubtest.Files) *githubtest.Pull {
	w.repo.Push(w.author, branch, w.repo.Commit(w.repo.Tip("main"), change))
	pull, _ := w.repo.Open(w.author, branch, "main")
	return pull
}

// during returns the requests that do makes.
func (w *world) during(do func()) []githubtest.Request {
	earlier := len(w.hub.Requests())
	do()
	return w.hub.Requests()[earlier:]
}

func TestRoundsAreSharedAndEveryStartHasOne(t *testing.T) {
	w := newHealingWorld(t, "")
	start := time.Now()
	var got []int
	for _, asked := range []struct {
		after    time.Duration
		starting bool
	}{
		{0, true}, {0, false}, {time.Second, true}, {2 * time.Second, true},
		{healInterval, false}, {2 * healInterval, false}, {2 * healInterval, false},
	} {
		w.must(w.reconciler.tend(w.Context(), start.Add(asked.after), asked.starting))
		rounds := slices.DeleteFunc(w.during(func() { w.drain() }), func(r githubtest.Request) bool { return r.Operation != "apps/list-installations" })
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
			w := newHealingWorld(t, "")
			var log bytes.Buffer
			w.reconciler.log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
			for _, operation := range []string{
				"apps/list-webhook-deliveries", "apps/list-installations", "apps/list-repos-accessible-to-installation",
				"repos/get", "pulls/list", "git/list-matching-refs",
			} {
				w.hub.Fail(githubtest.Fault{Operation: operation, Status: status})
			}
			pull := w.open("topic", cleanChange)
			w.heal()
			w.heal()
			w.shows(pull.Head(), "holdgate", success)
			if got := strings.Count(log.String(), "\n"); got != 5 {
				t.Errorf("got %d warnings, want one for each list:\n%s", got, &log)
			}
			w.repo.Rename(w.maintainer, "gadgets")
			w.settle(pull.Push(w.author, githubtest.Files{"more.txt": "More\n"}))
			w.shows(pull.Head(), "holdgate", success)
			w.knownAs("acme/gadgets")
		})
	}
}

func TestAFailingRoundGivesWayToTheNext(t *testing.T) {
	w := newHealingWorld(t, "")
	w.hub.Fail(githubtest.Fault{Status: http.StatusBadGateway})
	job := roundJob(store.TaskHeal, 0)
	if w.reconciler.Run(w.Context(), job) == nil {
		t.Error("a new job ended")
	}
	job.Due = job.Due.Add(-healInterval)
	w.must(w.reconciler.Run(w.Context(), job))
}

func TestAStrayCheckDoesNotStand(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", heldChange)
	w.settle(w.review(pull, w.maintainer))
	released := w.shows(pull.Head(), "holdgate", success)
	w.settle(w.comment(pull, "/holdgate revoke"))
	latest := w.shows(pull.Head(), "holdgate", held)

	foreign := released
	foreign.ExternalID, foreign.Name = "another server's", "holdgate (other)"
	w.deliver(slices.Concat(w.repo.Echo(released), w.repo.Echo(latest), w.repo.LandLate(foreign)))
	if job, ran, _ := w.step(); ran {
		t.Errorf("an ordinary echo queued %+v", job)
	}

	runs := len(w.repo.CheckHistory(pull.Head()))
	stray := w.repo.LandLate(released)
	w.shows(pull.Head(), "holdgate", success)
	w.settle(stray)
	w.settle(stray, w.repo.Echo(w.shows(pull.Head(), "holdgate", held)))
	if got := len(w.repo.CheckHistory(pull.Head())) - runs; got != 2 {
		t.Errorf("got %d more runs, want the stray and one after it", got)
	}

	// With nobody at the commit there is nothing to publish, until the pull request comes back.
	w.settle(pull.Close(w.author), w.repo.LandLate(released))
	w.settle(pull.Reopen(w.author))
	w.shows(pull.Head(), "holdgate", held)
}

func TestACommentDoesNotSayThatAClosedPullRequestIsHeld(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", heldChange)
	says := func(text string, after githubtest.Deliveries) {
		t.Helper()
		w.settle(after)
		if got := pull.AppComments(); len(got) != 1 || !strings.Contains(got[0], text) {
			t.Errorf("got comments %q, want one with %q", got, text)
		}
	}
	says("waits until", nil)
	says("**Closed.**", pull.Close(w.author))
	says("waits until", pull.Reopen(w.author))
	says("**Merged.**", pull.Merge(w.maintainer, githubtest.Squash))
}
