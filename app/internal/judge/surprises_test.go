package judge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const answerDeploy = "actions/review-custom-gates-for-run"

func newWorldWithRuns(t *testing.T) *reconciletest.World {
	t.Helper()
	w := reconciletest.NewFullWorld(t, "")
	w.Hub.Subscribe("workflow_run")
	return w
}

func wantRun(w *reconciletest.World, run *githubtest.Run, want githubtest.RunState) {
	w.Helper()
	if got := run.State(); got != want {
		w.Fatalf("the run is %+v, want %+v", got, want)
	}
}

var (
	firstAttemptRuns      = githubtest.RunState{Status: "in_progress", Attempt: 1}
	firstAttemptWaits     = githubtest.RunState{Status: "waiting", Attempt: 1}
	firstAttemptCancelled = githubtest.RunState{Status: "completed", Conclusion: "cancelled", Attempt: 1}
	secondAttemptRuns     = githubtest.RunState{Status: "in_progress", Attempt: 2}
)

func TestAWaitingRunIsCancelledOnlyIfAnotherOfItsJobsRuns(t *testing.T) {
	w := newWorldWithRuns(t)
	pull := w.Open("topic", reconciletest.HeldChange)
	start := func() (*githubtest.Run, *githubtest.Job, *githubtest.Deployment) {
		run, started := pull.StartRun(w.Author)
		job := run.StartJob("test")
		deployment, requested := run.Deploy("production")
		w.Deliver(slices.Concat(started, requested))
		return run, job, deployment
	}
	busy, _, _ := start()
	idle, job, deployment := start()
	job.Finish()
	w.Drain()
	wantRun(w, busy, firstAttemptCancelled)
	wantRun(w, idle, firstAttemptWaits)

	w.Settle(w.Hub.TakeEvents(), w.Review(pull, w.Maintainer))
	wantRun(w, busy, secondAttemptRuns)
	if got := deployment.State(); got != githubtest.Admitted {
		t.Errorf("the deploy that only waited is %s after the release", got)
	}
}

func TestADynamicRunIsLeftAlone(t *testing.T) {
	w := newWorldWithRuns(t)
	pull := w.Open("topic", reconciletest.HeldChange)
	session, sessionStarted := w.Repo.StartRun(w.Author, "dynamic", "topic", pull.Head())
	ordinary, started := w.Repo.StartRun(w.Author, "push", "topic", pull.Head())
	w.Settle(sessionStarted, started)
	wantRun(w, session, firstAttemptRuns)
	wantRun(w, ordinary, firstAttemptCancelled)

	w.Settle(w.Hub.TakeEvents(), session.Finish("cancelled"), w.Review(pull, w.Maintainer))
	wantRun(w, ordinary, secondAttemptRuns)
	for _, request := range w.Hub.Requests() {
		if strings.HasSuffix(request.URI, fmt.Sprintf("/%d/rerun", session.ID)) {
			t.Errorf("the server asked for %s, which GitHub refuses", request.URI)
		}
	}
}

// persist empties the queue, however often a job has to be tried again on the way.
func persist(w *reconciletest.World) {
	w.Helper()
	for range 20 {
		if _, ran, _ := w.Step(); !ran {
			return
		}
	}
	w.Fatal("the queue does not empty")
}

// cleanDeploy delivers the request of a deploy that nothing holds.
func cleanDeploy(w *reconciletest.World) (*githubtest.Run, *githubtest.Deployment) {
	w.Helper()
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Drain()
	run, _ := pull.StartRun(w.Author)
	deployment, requested := run.Deploy("production")
	w.Deliver(requested)
	return run, deployment
}

func statusesOf(w *reconciletest.World, operation string) (statuses []int) {
	for _, request := range w.Hub.Requests() {
		if request.Operation == operation {
			statuses = append(statuses, request.Status)
		}
	}
	return statuses
}

func TestARefusedDeployAnswerIsTriedAgain(t *testing.T) {
	t.Parallel()
	for status, refuseTwice := range map[int]func(*reconciletest.World, *githubtest.Deployment){
		http.StatusUnprocessableEntity: func(_ *reconciletest.World, d *githubtest.Deployment) { d.Balk(2) },
		http.StatusForbidden: func(w *reconciletest.World, _ *githubtest.Deployment) {
			w.Hub.Fail(githubtest.Fault{Operation: answerDeploy, Status: http.StatusForbidden, Message: "Resource not accessible by integration", Times: 2})
		},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			w := newWorldWithRuns(t)
			_, deployment := cleanDeploy(w)
			refuseTwice(w, deployment)
			persist(w)
			got, want := statusesOf(w, answerDeploy), []int{status, status, http.StatusNoContent}
			if !slices.Equal(got, want) || deployment.State() != githubtest.Admitted {
				t.Errorf("the answers got %v and the deploy is %s, want %v and approved", got, deployment.State(), want)
			}
		})
	}
}

func TestAnAnswerToAJobThatNoLongerWaitsIsNotRepeated(t *testing.T) {
	w := newWorldWithRuns(t)
	run, _ := cleanDeploy(w)
	w.Hub.OnRequest(func(request githubtest.Request) {
		if request.Operation == answerDeploy {
			run.Finish("cancelled")
		}
	})
	persist(w)
	if got := statusesOf(w, answerDeploy); !slices.Equal(got, []int{http.StatusUnprocessableEntity}) {
		t.Errorf("the answers got %v, want one 422", got)
	}
}

// burst delivers 50 pushes to a pull request before any job runs. The middle one is held, the next takes that back, and the last has the given change.
func burst(w *reconciletest.World, last githubtest.Files) (pull *githubtest.Pull, heldInTheMiddle string) {
	w.Helper()
	pull = w.Open("topic", reconciletest.CleanChange)
	w.Drain()
	for i := 1; i <= 50; i++ {
		var edit githubtest.Edit = githubtest.Files{"notes.txt": fmt.Sprintln("Draft", i)}
		switch i {
		case 25:
			edit = reconciletest.HeldChange
		case 26:
			edit, heldInTheMiddle = githubtest.Removed(".envrc"), pull.Head()
		case 50:
			edit = last
		}
		w.Deliver(pull.Push(w.Author, edit))
	}
	return pull, heldInTheMiddle
}

func TestABurstOfPushesCostsLittle(t *testing.T) {
	t.Parallel()
	for want, last := range map[string]githubtest.Files{reconciletest.Held: reconciletest.HeldChange, reconciletest.Success: reconciletest.CleanChange} {
		t.Run(want, func(t *testing.T) {
			w := newWorldWithRuns(t)
			pull, _ := burst(w, last)
			requests := w.During(func() { w.Drain() })
			if t.Logf("%d requests", len(requests)); len(requests) > 60 {
				t.Errorf("want at most 60: %v", requests)
			}
			w.Shows(pull.Head(), "holdgate", want)
		})
	}
}

func TestTheRunsOfAHeldCommitInABurstAreCancelled(t *testing.T) {
	w := newWorldWithRuns(t)
	pull, held := burst(w, reconciletest.CleanChange)
	ofPush, pushStarted := w.Repo.StartRun(w.Author, "push", "topic", held)
	ofPull, pullStarted := w.Repo.StartRun(w.Author, "pull_request", "topic", held)
	ofHead, headStarted := pull.StartRun(w.Author)
	w.Settle(pushStarted, pullStarted, headStarted)
	wantRun(w, ofPush, firstAttemptCancelled)
	wantRun(w, ofPull, firstAttemptCancelled)
	wantRun(w, ofHead, firstAttemptRuns)
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
}

func TestAnUnheardRunOfAnOvertakenCommitIsCancelled(t *testing.T) {
	w := newWorldWithRuns(t)
	_, held := burst(w, reconciletest.CleanChange)
	run, _ := w.Repo.StartRun(w.Author, "push", "topic", held)
	w.Settle()
	wantRun(w, run, firstAttemptCancelled)
}

func TestADeployThatIsFoundBeforeItsRequestOutlastsRefusals(t *testing.T) {
	t.Parallel()
	for name, refusals := range map[string]int{"the request is lost": 2, "the request is late": 5} {
		t.Run(name, func(t *testing.T) {
			w := newWorldWithRuns(t)
			pull := w.Open("topic", reconciletest.CleanChange)
			w.Drain()
			run, started := pull.StartRun(w.Author)
			d, requested := run.Deploy("production")
			d.Balk(refusals)
			w.Deliver(started)
			if persist(w); name == "the request is late" {
				w.Deliver(requested)
				persist(w)
			}
			if d.State() != githubtest.Admitted {
				t.Errorf("the deploy is %s after the answers %v", d.State(), statusesOf(w, answerDeploy))
			}
		})
	}
}
