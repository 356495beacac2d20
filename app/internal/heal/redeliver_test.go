package heal_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/heal"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// miss has deliveries time out.
func miss(w *reconciletest.World, deliveries githubtest.Deliveries) githubtest.Deliveries {
	w.Hub.LogFailure(githubtest.TimedOut, deliveries)
	return deliveries
}

// asksFor runs the job of redelivery alone, and checks what GitHub sends again.
func asksFor(w *reconciletest.World, want ...githubtest.Deliveries) {
	w.Helper()
	w.Must(w.Reconciler.Run(w.Context(), heal.RoundJob(store.TaskRedeliver)))
	names := func(deliveries githubtest.Deliveries) (all []string) {
		for _, d := range deliveries {
			all = append(all, d.Event+" "+d.GUID)
		}
		return all
	}
	if diff := cmp.Diff(names(slices.Concat(want...)), names(w.Hub.TakeEvents())); diff != "" {
		w.Fatal(diff)
	}
}

func TestRedeliveryIsOfWhatFailedAndMatters(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Unheard("topic", reconciletest.HeldChange)
	failed := func(status int, branch string) githubtest.Deliveries {
		pushed := w.Repo.Push(w.Author, branch, pull.Head())
		w.Hub.LogFailure(status, pushed)
		return pushed
	}
	timedOut := failed(githubtest.TimedOut, "a")
	for range 120 { // more than a page
		w.Repo.Push(w.Author, "busy", pull.Head())
	}
	failed(http.StatusBadRequest, "b")
	failed(http.StatusRequestEntityTooLarge, "c")
	redirected, broken := failed(http.StatusFound, "d"), failed(http.StatusServiceUnavailable, "e")
	miss(w, w.Comment(pull, "Thank you."))
	_, remark := pull.Review(w.Maintainer, githubtest.Commented, pull.Head())
	miss(w, remark)
	asksFor(w, timedOut, redirected, broken)

	for range heal.QuickAsks - 1 {
		asksFor(w, miss(w, broken))
	}
	miss(w, broken)
	asksFor(w) // the next must wait
	longAgo := time.Now().Add(-24 * time.Hour)
	w.Must(w.Store.SaveRedelivery(w.Context(), broken[0].GUID, store.Redelivery{Asks: heal.MostAsks - 1, AskedAt: longAgo}))
	asksFor(w, broken)
	miss(w, broken)
	w.Must(w.Store.SaveRedelivery(w.Context(), broken[0].GUID, store.Redelivery{Asks: heal.MostAsks, AskedAt: longAgo}))
	asksFor(w)

	settled, err := w.Store.DeliveriesSettled(w.Context())
	if age := time.Since(settled); err != nil || age < heal.LogLag || age > heal.LogLag+time.Minute {
		t.Errorf("the log is settled up to %v ago (%v), want %v", age, err, heal.LogLag)
	}
	w.Must(w.Store.SettleDeliveries(w.Context(), time.Now().Add(time.Hour), longAgo))
	failed(githubtest.TimedOut, "f")
	if got := w.During(func() { asksFor(w) }); len(got) != 1 {
		t.Errorf("a settled log cost %v", got)
	}
}

func TestAMissedApprovalIsNotAskedForOnceWithdrawn(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	w.Repo.Push(w.Author, "scratch", w.Repo.Tip("main"))
	for name, withdraw := range map[string]func(*githubtest.Pull) githubtest.Deliveries{
		"revoked":    func(p *githubtest.Pull) githubtest.Deliveries { return w.Comment(p, "/holdgate revoke") },
		"closed":     func(p *githubtest.Pull) githubtest.Deliveries { return p.Close(w.Author) },
		"retargeted": func(p *githubtest.Pull) githubtest.Deliveries { return p.Retarget(w.Author, "scratch") },
	} {
		heard, missed, bystander := w.Unheard(name+"-1", reconciletest.HeldChange), w.Unheard(name+"-2", reconciletest.HeldChange), w.Unheard(name+"-3", reconciletest.HeldChange)
		stands := miss(w, w.Review(bystander, w.Maintainer))
		miss(w, w.Review(heard, w.Maintainer))
		miss(w, w.Comment(missed, "/holdgate approve"))
		withdraw(heard)
		asksFor(w, stands, miss(w, withdraw(missed)))
		asksFor(w)
	}
}

func TestAMissedReviewIsNotAskedForIfItsDismissalWentAstray(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	dismissed, bystander := w.Open("a", reconciletest.HeldChange), w.Open("b", reconciletest.HeldChange)
	w.Drain()
	review, submitted := dismissed.Review(w.Maintainer, githubtest.Approved, dismissed.Head())
	miss(w, submitted)
	review.Dismiss(w.Maintainer) // logged as delivered, and never heard
	asksFor(w, miss(w, w.Review(bystander, w.Maintainer)))
}

func TestAMissedApprovalWaitsForWhatCameAfterIt(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Drain()
	review, submitted := pull.Review(w.Maintainer, githubtest.Approved, pull.Head())
	miss(w, submitted)
	dismissed := miss(w, review.Dismiss(w.Maintainer))
	asksFor(w, dismissed)
	w.Settle(dismissed) // which also runs the follow-up
	w.Settle(w.Hub.TakeEvents())
	if slices.ContainsFunc(w.Repo.CheckHistory(pull.Head()), githubtest.CheckRun.Passes) {
		t.Error("the dismissed review released the pull request")
	}

	pressed := miss(w, w.Repo.Press(w.Maintainer, w.Shows(pull.Head(), "holdgate", reconciletest.Held), "approve"))
	pushed := miss(w, pull.Push(w.Author, reconciletest.CleanChange))
	asksFor(w, pushed)
	w.Deliver(pushed)
	asksFor(w, pressed)
	w.Settle(pressed)
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)

	miss(w, w.Review(pull, w.Maintainer))
	for _, lost := range miss(w, pull.Push(w.Maintainer, githubtest.Files{"more.txt": "More\n"})) {
		w.Must(w.Store.SaveRedelivery(w.Context(), lost.GUID, store.Redelivery{AskedAt: time.Now(), GivenUp: true}))
	}
	asksFor(w)
}

func TestADeliveryThatCannotBeAskedForHoldsUpNoOther(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Unheard("topic", reconciletest.HeldChange)
	first := miss(w, w.Repo.Push(w.Author, "other", pull.Head()))
	revoked := miss(w, w.Comment(pull, "/holdgate revoke"))
	w.Hub.Fail(githubtest.Fault{Operation: "apps/redeliver-webhook-delivery", Status: http.StatusInternalServerError, Times: 1})
	if w.Reconciler.Run(w.Context(), heal.RoundJob(store.TaskRedeliver)) == nil {
		t.Error("the job ended")
	}
	if got := w.Hub.TakeEvents(); len(got) != 1 || got[0].GUID != revoked[0].GUID {
		t.Fatalf("got %d deliveries, want the revocation", len(got))
	}
	asksFor(w, first)
}
