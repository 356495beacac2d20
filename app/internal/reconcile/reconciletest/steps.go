package reconciletest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/intake"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

// Deliver sends signed deliveries to the intake, and runs no job.
func (w *World) Deliver(deliveries githubtest.Deliveries) {
	w.Helper()
	handler := webhook.Handler{Secret: w.Name(), Accept: intake.New(githubtest.AppID, w.Store).Accept}
	for _, delivery := range deliveries {
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, delivery.Request(w.Context(), "/webhook")); reply.Code >= http.StatusBadRequest {
			w.Fatalf("%s: %d %s", delivery.Event, reply.Code, reply.Body)
		}
	}
}

// Open pushes a change to a branch and opens a pull request for it.
func (w *World) Open(branch string, change githubtest.Files) *githubtest.Pull {
	w.Helper()
	w.Deliver(w.Repo.Push(w.Author, branch, w.Repo.Commit(w.Repo.Tip("main"), change)))
	pull, opened := w.Repo.Open(w.Author, branch, "main")
	w.Deliver(opened)
	return pull
}

// Unheard opens a pull request whose events are lost.
func (w *World) Unheard(branch string, change githubtest.Files) *githubtest.Pull {
	w.Repo.Push(w.Author, branch, w.Repo.Commit(w.Repo.Tip("main"), change))
	pull, _ := w.Repo.Open(w.Author, branch, "main")
	return pull
}

// Review approves a pull request at its head.
func (w *World) Review(pull *githubtest.Pull, by githubtest.User) githubtest.Deliveries {
	_, submitted := pull.Review(by, githubtest.Approved, pull.Head())
	return submitted
}

// Comment has the maintainer comment.
func (w *World) Comment(pull *githubtest.Pull, text string) githubtest.Deliveries {
	_, created := pull.Comment(w.Maintainer, text)
	return created
}

// Run judges a pull request, whatever is queued.
func (w *World) Run(pull *githubtest.Pull) error {
	repo := gate.Repo{ID: w.Repo.ID, Installation: w.Repo.InstallationID(), Name: w.Repo.FullName()}
	return w.Reconciler.Run(w.Context(), store.Job{Repo: repo, Subject: gate.PullSubject(pull.Number)})
}

// Expect reconciles a pull request, and returns its check if that has the given conclusion.
func (w *World) Expect(pull *githubtest.Pull, conclusion string) githubtest.CheckRun {
	w.Helper()
	if err := w.Run(pull); err != nil {
		w.Fatal(err)
	}
	run, _ := w.Repo.Check(pull.Head(), "holdgate")
	if run.Conclusion != conclusion {
		w.Fatalf("got conclusion %q, want %q\n%s", run.Conclusion, conclusion, run.Output.Summary)
	}
	return run
}

// Step runs the oldest queued job, whatever its time.
func (w *World) Step() (job store.Job, ran bool, failure error) {
	w.Helper()
	ran, err := w.Store.Step(w.Context(), func(int) int { return 0 }, func(ctx context.Context, next store.Job) error {
		job, failure = next, w.Reconciler.Run(ctx, next)
		return failure
	})
	w.Must(err)
	return job, ran, failure
}

// Drain empties the queue, and returns the jobs that judged something. One may fail once, as when it finds that its repository has moved.
func (w *World) Drain() (judging []store.Job) {
	w.Helper()
	for failures := 0; ; {
		job, ran, err := w.Step()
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

// Heal runs a round of healing, and returns the jobs that judged something.
func (w *World) Heal() (judging []store.Job) {
	w.Helper()
	w.Must(w.Reconciler.Healer.Heal(w.Context()))
	return w.Drain()
}

// Settle delivers, and then empties the queue.
func (w *World) Settle(deliveries ...githubtest.Deliveries) {
	w.Helper()
	w.Deliver(slices.Concat(deliveries...))
	w.Drain()
}

// Shows checks a conclusion without running a job. It is "" if there is no check.
func (w *World) Shows(commit, name, conclusion string) githubtest.CheckRun {
	w.Helper()
	run, _ := w.Repo.Check(commit, name)
	if run.Conclusion != conclusion {
		w.Fatalf("%s: got conclusion %q, want %q", name, run.Conclusion, conclusion)
	}
	return run
}

// KnownAs checks the repository's stored name, which is "" if it is lost.
func (w *World) KnownAs(name string) gate.Repo {
	w.Helper()
	known, _, err := w.Store.Repo(w.Context(), w.Repo.ID)
	if err != nil || known.Name != name {
		w.Fatalf("got name %q and error %v, want %q", known.Name, err, name)
	}
	return known.Repo
}

// During returns the requests that do makes.
func (w *World) During(do func()) []githubtest.Request {
	earlier := len(w.Hub.Requests())
	do()
	return w.Hub.Requests()[earlier:]
}

// Must ends the test at an error.
func (w *World) Must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}
