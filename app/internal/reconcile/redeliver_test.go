package reconcile

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// miss has deliveries time out.
func (w *world) miss(deliveries githubtest.Deliveries) githubtest.Deliveries {
	w.hub.LogFailure(githubtest.TimedOut, deliveries)
	return deliveries
}

// asksFor runs the job of redelivery alone, and checks what GitHub sends again.
func (w *world) asksFor(want ...githubtest.Deliveries) {
	w.Helper()
	w.must(w.reconciler.Run(w.Context(), roundJob(store.TaskRedeliver, 0)))
	names := func(deliveries githubtest.Deliveries) (all []string) {
		for _, d := range deliveries {
			all = append(all, d.Event+" "+d.GUID)
		}
		return all
	}
	if diff := cmp.Diff(names(slices.Concat(want...)), names(w.hub.TakeEvents())); diff != "" {
		w.Fatal(diff)
	}
}

func TestRedeliveryIsOfWhatFailedAndMatters(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.unheard("topic", heldChange)
	failed := func(status int, branch string) githubtest.Deliveries {
		pushed := w.repo.Push(w.author, branch, pull.Head())
		w.hub.LogFailure(status, pushed)
		return pushed
	}
	timedOut := failed(githubtest.TimedOut, "a")
	for range 120 { // more than a page
		w.repo.Push(w.author, "busy", pull.Head())
	}
	failed(http.StatusBadRequest, "b")
	failed(http.StatusRequestEntityTooLarge, "c")
	redirected, broken := failed(http.StatusFound, "d"), failed(http.StatusServiceUnavailable, "e")
	w.miss(w.comment(pull, "Thank you."))
	_, remark := pull.Review(w.maintainer, githubtest.Commented, pull.Head())
	w.miss(remark)
	w.asksFor(timedOut, redirected, broken)

	for range quickAsks - 1 {
		w.asksFor(w.miss(broken))
	}
	w.miss(broken)
	w.asksFor() // the next must wait
	longAgo := time.Now().Add(-24 * time.Hour)
	w.must(w.reconciler.store.SaveRedelivery(w.Context(), broken[0].GUID, store.Redelivery{Asks: mostAsks - 1, AskedAt: longAgo}))
	w.asksFor(broken)
	w.miss(broken)
	w.must(w.reconciler.store.SaveRedelivery(w.Context(), broken[0].GUID, store.Redelivery{Asks: mostAsks, AskedAt: longAgo}))
	w.asksFor()

	settled, err := w.reconciler.store.DeliveriesSettled(w.Context())
	if age := time.Since(settled); err != nil || age < logLag || age > logLag+time.Minute {
		t.Errorf("the log is settled up to %v ago (%v), want %v", age, err, logLag)
	}
	w.must(w.reconciler.store.SettleDeliveries(w.Context(), time.Now().Add(time.Hour), longAgo))
	failed(githubtest.TimedOut, "f")
	if got := w.during(func() { w.asksFor() }); len(got) != 1 {
		t.Errorf("a settled log cost %v", got)
	}
}

func TestAMissedApprovalIsNotAskedForOnceWithdrawn(t *testing.T) {
	w := newHealingWorld(t, "")
	w.repo.Push(w.author, "scratch", w.repo.Tip("main"))
	for name, withdraw := range map[string]func(*githubtest.Pull) githubtest.Deliveries{
		"revoked":    func(p *githubtest.Pull) githubtest.Deliveries { return w.comment(p, "/holdgate revoke") },
		"closed":     func(p *githubtest.Pull) githubtest.Deliveries { return p.Close(w.author) },
		"retargeted": func(p *githubtest.Pull) githubtest.Deliveries { return p.Retarget(w.author, "scratch") },
	} {
		heard, missed, bystander := w.unheard(name+"-1", heldChange), w.unheard(name+"-2", heldChange), w.unheard(name+"-3", heldChange)
		stands := w.miss(w.review(bystander, w.maintainer))
		w.miss(w.review(heard, w.maintainer))
		w.miss(w.comment(missed, "/holdgate approve"))
		withdraw(heard)
		w.asksFor(stands, w.miss(withdraw(missed)))
		w.asksFor()
	}
}

func TestAMissedApprovalWaitsForWhatCameAfterIt(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", heldChange)
	w.drain()
	review, submitted := pull.Review(w.maintainer, githubtest.Approved, pull.Head())
	w.miss(submitted)
	dismissed := w.miss(review.Dismiss(w.maintainer))
	w.asksFor(dismissed)
	w.settle(dismissed) // which also runs the follow-up
	w.settle(w.hub.TakeEvents())
	if slices.ContainsFunc(w.repo.CheckHistory(pull.Head()), githubtest.CheckRun.Passes) {
		t.Error("the dismissed review released the pull request")
	}

	pressed := w.miss(w.repo.Press(w.maintainer, w.shows(pull.Head(), "holdgate", held), "approve"))
	pushed := w.miss(pull.Push(w.author, cleanChange))
	w.asksFor(pushed)
	w.deliver(pushed)
	w.asksFor(pressed)
	w.settle(pressed)
	w.shows(pull.Head(), "holdgate", success)

	w.miss(w.review(pull, w.maintainer))
	for _, lost := range w.miss(pull.Push(w.maintainer, githubtest.Files{"more.txt": "More\n"})) {
		w.must(w.reconciler.store.SaveRedelivery(w.Context(), lost.GUID, store.Redelivery{AskedAt: time.Now(), GivenUp: true}))
	}
	w.asksFor()
}

func TestADeliveryThatCannotBeAskedForHoldsUpNoOther(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.unheard("topic", heldChange)
	first := w.miss(w.repo.Push(w.author, "other", pull.Head()))
	revoked := w.miss(w.comment(pull, "/holdgate revoke"))
	w.hub.Fail(githubtest.Fault{Operation: "apps/redeliver-webhook-delivery", Status: http.StatusInternalServerError, Times: 1})
	if w.reconciler.Run(w.Context(), roundJob(store.TaskRedeliver, 0)) == nil {
		t.Error("the job ended")
	}
	if got := w.hub.TakeEvents(); len(got) != 1 || got[0].GUID != revoked[0].GUID {
		t.Fatalf("got %d deliveries, want the revocation", len(got))
	}
	w.asksFor(first)
}
