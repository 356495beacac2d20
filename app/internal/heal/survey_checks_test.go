package heal_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/heal"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func aDayPasses(w *reconciletest.World, heads ...string) {
	w.Helper()
	for _, head := range heads {
		w.Must(w.Store.ChecksSought(w.Context(), w.Repo.ID, head, time.Now().Add(-heal.SeekInterval)))
	}
}

// wantRound runs a round of healing, and counts its listings of checks and the jobs that judge.
func wantRound(w *reconciletest.World, listings, jobs int) {
	w.Helper()
	var ran []store.Job
	listed := 0
	for _, request := range w.During(func() { ran = w.Heal() }) {
		if request.Operation == "checks/list-for-ref" {
			listed++
		}
	}
	if listed != listings || len(ran) != jobs {
		w.Fatalf("got %d listings and the jobs %+v; want %d and %d", listed, ran, listings, jobs)
	}
}

func TestExpiredChecksArePublishedAgain(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	clean, approved := w.Open("clean", reconciletest.CleanChange), w.Open("approved", reconciletest.HeldChange)
	pushed := w.Repo.Commit(w.Repo.Tip("main"), githubtest.Files{"web/.envrc": "./web.sh\n"})
	w.Settle(w.Review(approved, w.Maintainer), w.Repo.Push(w.Author, "alone", pushed))
	heads := []string{clean.Head(), approved.Head(), pushed}
	wantRound(w, 0, 0)

	aDayPasses(w, heads...)
	wantRound(w, 3, 0)
	for _, head := range heads {
		w.Repo.ExpireChecks(head)
	}
	wantRound(w, 0, 0)

	aDayPasses(w, heads...)
	wantRound(w, 3, 3)
	w.Shows(clean.Head(), "holdgate", reconciletest.Success)
	w.Shows(approved.Head(), "holdgate", reconciletest.Success)
	w.Settle(w.Repo.Press(w.Maintainer, w.Shows(pushed, gate.PushCheck, reconciletest.Held), "approve"))
	w.Shows(pushed, gate.PushCheck, reconciletest.Success)
}

func TestTheCheckOfAFormerBaseIsNotMissed(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	w.Repo.Push(w.Author, "scratch", w.Repo.Tip("main"))
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Drain()
	w.Settle(pull.Retarget(w.Author, "scratch"))
	w.Settle(pull.Retarget(w.Author, "main"))
	w.Repo.ExpireChecks(pull.Head())
	for _, jobs := range []int{1, 0} {
		aDayPasses(w, pull.Head())
		wantRound(w, 1, jobs)
		w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	}
}

func TestASurveySeeksOnlyAFewChecks(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	var heads []string
	for i := range heal.SeeksPerSurvey + 1 {
		heads = append(heads, w.Open(fmt.Sprint("topic-", i), githubtest.Files{"notes.txt": fmt.Sprint(i)}).Head())
	}
	w.Drain()
	aDayPasses(w, heads...)
	w.Hub.Fail(githubtest.Fault{Operation: "checks/list-for-ref", Status: http.StatusNotFound, Times: 1})
	for _, listings := range []int{heal.SeeksPerSurvey, 1, 0} {
		wantRound(w, listings, 0)
	}
}

// Pacing allows each survey one call, and so a repository six in an hour.
func TestAnIdleRepositoryCostsLittleForEachToken(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	w.Open("topic", reconciletest.CleanChange)
	w.Heal()
	w.Hub.ExpireTokens()
	for _, want := range []int{5, 0} {
		var paid []string
		for _, request := range w.During(func() { w.Heal() }) {
			if request.Status == http.StatusOK && strings.HasPrefix(request.URI, "/repos/") {
				paid = append(paid, request.Operation)
			}
		}
		if len(paid) != want {
			t.Errorf("paid for %v, want %d calls", paid, want)
		}
	}
}
