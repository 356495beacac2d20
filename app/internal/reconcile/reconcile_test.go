package reconcile

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

var (
	heldChange  = githubtest.Files{".envrc": "./setup.sh\n"}
	cleanChange = githubtest.Files{"notes.txt": "Notes\n"}
)

// A world runs jobs itself and not through the queue, so a test chooses when each happens.
type world struct {
	*testing.T
	hub                *githubtest.GitHub
	repo               *githubtest.Repo
	reconciler         *Reconciler
	author, maintainer githubtest.User
}

func newWorld(t *testing.T, policyText string) *world {
	t.Helper()
	t.Parallel()
	hub := githubtest.New(t, githubtest.App{
		Permissions:   map[string]string{"checks": "write", "contents": "read", "metadata": "read", "pull_requests": "read", "issues": "read", "members": "read"},
		Events:        []string{"pull_request", "pull_request_review", "issue_comment", "push"},
		WebhookSecret: t.Name(),
	})
	log := slog.New(slog.DiscardHandler)
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"), log, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	app, err := github.NewApp(hub.URL, githubtest.AppID, githubtest.PrivateKey())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{T: t, hub: hub, reconciler: New(githubtest.AppID, app, db, log, metrics.New()), author: hub.User("author"), maintainer: hub.User("maintainer")}
	w.repo = hub.NewRepo("acme", "widgets", githubtest.Files{policy.Path: policyText})
	w.repo.Grant(w.author, githubtest.Write)
	w.repo.Grant(w.maintainer, githubtest.Write)
	return w
}

func (w *world) deliver(deliveries githubtest.Deliveries) {
	w.Helper()
	handler := webhook.Handler{Secret: w.Name(), Accept: w.reconciler.Accept}
	for _, delivery := range deliveries {
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, delivery.Request(w.Context(), "/webhook")); reply.Code >= http.StatusBadRequest {
			w.Fatalf("%s: %d %s", delivery.Event, reply.Code, reply.Body)
		}
	}
}

func (w *world) open(branch string, change githubtest.Files) *githubtest.Pull {
	w.Helper()
	w.deliver(w.repo.Push(w.author, branch, w.repo.Commit(w.repo.Tip("main"), change)))
	pull, opened := w.repo.Open(w.author, branch, "main")
	w.deliver(opened)
	return pull
}

func (w *world) run(pull *githubtest.Pull) error {
	repo := gate.Repo{ID: w.repo.ID, Installation: w.repo.InstallationID(), Name: w.repo.FullName()}
	return w.reconciler.Run(w.Context(), store.Job{Repo: repo, Subject: pullSubject(pull.Number)})
}

// expect reconciles a pull request, and returns its check if that has the given conclusion.
func (w *world) expect(pull *githubtest.Pull, conclusion string) githubtest.CheckRun {
	w.Helper()
	if err := w.run(pull); err != nil {
		w.Fatal(err)
	}
	run, _ := w.repo.Check(pull.Head(), "holdgate")
	if run.Conclusion != conclusion {
		w.Fatalf("got conclusion %q, want %q\n%s", run.Conclusion, conclusion, run.Output.Summary)
	}
	return run
}

func (w *world) review(pull *githubtest.Pull, by githubtest.User) githubtest.Deliveries {
	_, submitted := pull.Review(by, githubtest.Approved, pull.Head())
	return submitted
}

func (w *world) comment(pull *githubtest.Pull, text string) githubtest.Deliveries {
	_, created := pull.Comment(w.maintainer, text)
	return created
}

const held, success = "action_required", "success"

func TestEachDecisionAndAttemptIsAuditedOnce(t *testing.T) {
	w := newWorld(t, "")
	pull := w.open("topic", heldChange)
	w.expect(pull, held)
	w.deliver(w.review(pull, w.hub.User("reader")))
	pressed := w.repo.Press(w.author, w.expect(pull, held), "approve")
	w.deliver(pressed)
	w.expect(pull, success)
	w.deliver(w.comment(pull, "/holdgate revoke"))
	w.expect(pull, held)
	w.deliver(pressed)
	w.deliver(w.repo.Press(w.author, w.expect(pull, held), "approve"))
	w.expect(pull, success)

	log, err := w.reconciler.store.AuditLog(t.Context(), w.repo.ID)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range log {
		got = append(got, strings.TrimSpace(fmt.Sprint(entry.Action, " ", entry.Outcome, " ", entry.ActorLogin)))
	}
	want := []string{
		"decide held", "approve refused reader", "approve accepted author", "decide released",
		"revoke accepted maintainer", "decide held", "approve accepted author", "decide released",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNothingSucceedsWhileARevocationIsUnsettled(t *testing.T) {
	w := newWorld(t, "")
	pull := w.open("topic", heldChange)
	w.deliver(w.review(pull, w.maintainer))
	w.expect(pull, success)
	lift := w.hub.Fail(githubtest.Fault{Operation: "repos/get-collaborator-permission-level", Status: http.StatusBadGateway})
	w.deliver(w.comment(pull, "/holdgate revoke"))
	if err := w.run(pull); err == nil {
		t.Error("the job ended")
	}
	if run, _ := w.repo.Check(pull.Head(), "holdgate"); run.Passes() {
		t.Error("the success still stands")
	}
	lift()
	w.expect(pull, held)
}

func TestASuccessWhoseReplyIsLostIsStillWithdrawn(t *testing.T) {
	w := newWorld(t, "")
	pull := w.open("topic", heldChange)
	before := w.expect(pull, held)
	review, submitted := pull.Review(w.maintainer, githubtest.Approved, pull.Head())
	w.deliver(submitted)
	w.hub.Fail(githubtest.Fault{Operation: "checks/create", Status: http.StatusBadGateway, Times: 1})
	if err := w.run(pull); err == nil {
		t.Error("the job ended")
	}
	w.deliver(review.Dismiss(w.maintainer))
	if after := w.expect(pull, held); after.ID == before.ID {
		t.Error("no run supersedes the one that GitHub may have created")
	}
}

func TestLostEventsDoNotRelease(t *testing.T) {
	t.Parallel()
	t.Run("push", func(t *testing.T) {
		w := newWorld(t, "")
		pull := w.open("topic", heldChange)
		pull.Push(w.maintainer, cleanChange)
		w.deliver(w.review(pull, w.maintainer))
		w.expect(pull, held)
	})
	t.Run("closing and reopening", func(t *testing.T) {
		w := newWorld(t, "")
		pull := w.open("topic", heldChange)
		w.deliver(w.review(pull, w.maintainer))
		w.expect(pull, success)
		pull.Close(w.author)
		w.expect(pull, success)
		pull.Reopen(w.author)
		w.expect(pull, held)
	})
	t.Run("opening of a twin", func(t *testing.T) {
		w := newWorld(t, "")
		pull := w.open("topic", heldChange)
		w.repo.Push(w.author, "twin", pull.Head())
		twin, _ := w.repo.Open(w.author, "twin", "main")
		w.deliver(w.review(pull, w.maintainer))
		w.expect(pull, held)
		w.deliver(twin.Close(w.author))
		w.expect(twin, success)
	})
}

func TestALatePushToAForkVoidsThePushersReview(t *testing.T) {
	w := newWorld(t, "")
	fork := w.repo.Fork(w.author)
	fork.Push(w.author, "topic", fork.Commit(fork.Tip("main"), heldChange))
	pull, _ := fork.Open(w.author, "topic", "main")
	pushed := pull.Push(w.maintainer, cleanChange)
	w.deliver(w.review(pull, w.maintainer))
	w.expect(pull, success)
	w.deliver(pushed)
	w.expect(pull, held)
}

func TestABrokenPolicyHoldsWithTheLastApprovers(t *testing.T) {
	w := newWorld(t, "mode: observe\napproval: {by: ['@acme/security']}\n")
	guard := w.hub.User("guard")
	w.repo.Grant(guard, githubtest.Write)
	w.hub.Join("acme/security", guard, githubtest.Active)
	w.hub.Join("acme/security", w.maintainer, githubtest.Pending)
	w.expect(w.open("observed", heldChange), success)

	w.repo.Push(w.author, "main", w.repo.Commit(w.repo.Tip("main"), githubtest.Files{policy.Path: "no_such_key: {}\n"}))
	pull := w.open("topic", cleanChange)
	w.deliver(w.review(pull, w.maintainer))
	w.expect(pull, held)
	w.deliver(w.review(pull, guard))
	w.expect(pull, success)
}

func TestStrictForHoldsOnlyThoseAuthors(t *testing.T) {
	w := newWorld(t, "strict_for: [bots]\n")
	pull := w.open("topic", cleanChange)
	w.expect(pull, success)
	bot := w.hub.Bot("agent[bot]")
	w.repo.Push(bot, "twin", pull.Head())
	twin, opened := w.repo.Open(bot, "twin", "main")
	w.deliver(opened)
	w.expect(twin, held)
}

func TestAnUnchangedVerdictIsNotPublishedAgain(t *testing.T) {
	w := newWorld(t, "")
	pull := w.open("topic", cleanChange)
	w.expect(pull, success)
	calls := len(w.hub.Requests())
	w.deliver(w.review(pull, w.maintainer))
	w.expect(pull, success)
	if again := w.hub.Requests()[calls:]; slices.ContainsFunc(again, func(r githubtest.Request) bool { return r.Operation == "checks/create" }) {
		t.Errorf("got %v", again)
	}
}
