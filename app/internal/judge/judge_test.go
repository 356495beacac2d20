package judge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestEachDecisionAndAttemptIsAuditedOnce(t *testing.T) {
	w := reconciletest.NewWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Expect(pull, reconciletest.Held)
	w.Deliver(w.Review(pull, w.Hub.User("reader")))
	pressed := w.Repo.Press(w.Author, w.Expect(pull, reconciletest.Held), "approve")
	w.Deliver(pressed)
	w.Expect(pull, reconciletest.Success)
	w.Deliver(w.Comment(pull, "/holdgate revoke"))
	w.Expect(pull, reconciletest.Held)
	w.Deliver(pressed)
	w.Deliver(w.Repo.Press(w.Author, w.Expect(pull, reconciletest.Held), "approve"))
	w.Expect(pull, reconciletest.Success)

	log, err := store.OpenReader(t.Context(), w.Database)
	w.Must(err)
	defer log.Close()
	var got []string
	w.Must(log.Entries(t.Context(), store.Filter{}, func(entry store.Entry) error {
		got = append(got, strings.TrimSpace(fmt.Sprint(entry.Action, " ", entry.Outcome, " ", entry.ActorLogin)))
		return nil
	}))
	want := []string{
		"decide held", "approve refused reader", "approve accepted author", "decide released",
		"revoke accepted maintainer", "decide held", "approve accepted author", "decide released",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNothingSucceedsWhileARevocationIsUnsettled(t *testing.T) {
	w := reconciletest.NewWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Deliver(w.Review(pull, w.Maintainer))
	w.Expect(pull, reconciletest.Success)
	lift := w.Hub.Fail(githubtest.Fault{Operation: "repos/get-collaborator-permission-level", Status: http.StatusBadGateway})
	w.Deliver(w.Comment(pull, "/holdgate revoke"))
	if err := w.Run(pull); err == nil {
		t.Error("the job ended")
	}
	if run, _ := w.Repo.Check(pull.Head(), "holdgate"); run.Passes() {
		t.Error("the success still stands")
	}
	lift()
	w.Expect(pull, reconciletest.Held)
}

func TestASuccessWhoseReplyIsLostIsStillWithdrawn(t *testing.T) {
	w := reconciletest.NewWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	before := w.Expect(pull, reconciletest.Held)
	review, submitted := pull.Review(w.Maintainer, githubtest.Approved, pull.Head())
	w.Deliver(submitted)
	w.Hub.Fail(githubtest.Fault{Operation: "checks/create", Status: http.StatusBadGateway, Times: 1})
	if err := w.Run(pull); err == nil {
		t.Error("the job ended")
	}
	w.Deliver(review.Dismiss(w.Maintainer))
	if after := w.Expect(pull, reconciletest.Held); after.ID == before.ID {
		t.Error("no run supersedes the one that GitHub may have created")
	}
}

func TestLostEventsDoNotRelease(t *testing.T) {
	t.Parallel()
	t.Run("push", func(t *testing.T) {
		w := reconciletest.NewWorld(t, "")
		pull := w.Open("topic", reconciletest.HeldChange)
		pull.Push(w.Maintainer, reconciletest.CleanChange)
		w.Deliver(w.Review(pull, w.Maintainer))
		w.Expect(pull, reconciletest.Held)
	})
	t.Run("closing and reopening", func(t *testing.T) {
		w := reconciletest.NewWorld(t, "")
		pull := w.Open("topic", reconciletest.HeldChange)
		w.Deliver(w.Review(pull, w.Maintainer))
		w.Expect(pull, reconciletest.Success)
		pull.Close(w.Author)
		w.Expect(pull, reconciletest.Success)
		pull.Reopen(w.Author)
		w.Expect(pull, reconciletest.Held)
	})
	t.Run("opening of a twin", func(t *testing.T) {
		w := reconciletest.NewWorld(t, "")
		pull := w.Open("topic", reconciletest.HeldChange)
		w.Repo.Push(w.Author, "twin", pull.Head())
		twin, _ := w.Repo.Open(w.Author, "twin", "main")
		w.Deliver(w.Review(pull, w.Maintainer))
		w.Expect(pull, reconciletest.Held)
		w.Deliver(twin.Close(w.Author))
		w.Expect(twin, reconciletest.Success)
	})
}

func TestALatePushToAForkVoidsThePushersReview(t *testing.T) {
	w := reconciletest.NewWorld(t, "")
	fork := w.Repo.Fork(w.Author)
	fork.Push(w.Author, "topic", fork.Commit(fork.Tip("main"), reconciletest.HeldChange))
	pull, _ := fork.Open(w.Author, "topic", "main")
	pushed := pull.Push(w.Maintainer, reconciletest.CleanChange)
	w.Deliver(w.Review(pull, w.Maintainer))
	w.Expect(pull, reconciletest.Success)
	w.Deliver(pushed)
	w.Expect(pull, reconciletest.Held)
}

func TestABrokenPolicyHoldsWithTheLastApprovers(t *testing.T) {
	w := reconciletest.NewWorld(t, "mode: observe\napproval: {by: ['@acme/security']}\n")
	guard := w.Hub.User("guard")
	w.Repo.Grant(guard, githubtest.Write)
	w.Hub.Join("acme/security", guard, githubtest.Active)
	w.Hub.Join("acme/security", w.Maintainer, githubtest.Pending)
	w.Expect(w.Open("observed", reconciletest.HeldChange), reconciletest.Success)

	w.Repo.Push(w.Author, "main", w.Repo.Commit(w.Repo.Tip("main"), githubtest.Files{policy.Path: "no_such_key: {}\n"}))
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Deliver(w.Review(pull, w.Maintainer))
	w.Expect(pull, reconciletest.Held)
	w.Deliver(w.Review(pull, guard))
	w.Expect(pull, reconciletest.Success)
}

func TestStrictForHoldsOnlyThoseAuthors(t *testing.T) {
	w := reconciletest.NewWorld(t, "strict_for: [bots]\n")
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Expect(pull, reconciletest.Success)
	bot := w.Hub.Bot("agent[bot]")
	w.Repo.Push(bot, "twin", pull.Head())
	twin, opened := w.Repo.Open(bot, "twin", "main")
	w.Deliver(opened)
	w.Expect(twin, reconciletest.Held)
}

func TestAnUnchangedVerdictIsNotPublishedAgain(t *testing.T) {
	w := reconciletest.NewWorld(t, "")
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Expect(pull, reconciletest.Success)
	calls := len(w.Hub.Requests())
	w.Deliver(w.Review(pull, w.Maintainer))
	w.Expect(pull, reconciletest.Success)
	if again := w.Hub.Requests()[calls:]; slices.ContainsFunc(again, func(r githubtest.Request) bool { return r.Operation == "checks/create" }) {
		t.Errorf("got %v", again)
	}
}

func TestAHopelessJobLeavesNoSuccess(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	passed := w.Open("passed", reconciletest.CleanChange)
	w.Drain()
	unjudged := w.Open("unjudged", githubtest.Files{"more.txt": "More\n"})
	for _, pull := range []*githubtest.Pull{passed, unjudged} {
		job := store.Job{Repo: w.KnownAs(w.Repo.FullName()), Subject: gate.PullSubject(pull.Number), IsHopeless: true}
		w.Must(w.Reconciler.Run(t.Context(), job))
		check, _ := w.Repo.Check(pull.Head(), "holdgate")
		if wantText(w, check, "the server has stopped each time"); check.Passes() {
			t.Error("the check passes")
		}
	}
}
