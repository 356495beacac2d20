package repos_test

import (
	"net/http"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/repos"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestJobsFollowARepositoryThatMoves(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Drain()
	push := func(name string) githubtest.Deliveries { return pull.Push(w.Author, githubtest.Files{name: "Text\n"}) }

	old := push("a.txt")
	w.Repo.Rename(w.Maintainer, "gadgets") // unheard of, so reads and writes are redirected
	w.Settle(old)
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	w.Settle(push("b.txt"))
	w.Settle(old)
	w.KnownAs("acme/gadgets")

	queued := push("c.txt")
	w.Deliver(queued)
	w.Settle(w.Repo.Transfer(w.Maintainer, "initech"))
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	w.Settle(old, queued)
	if got := w.KnownAs("initech/gadgets").Installation; got != w.Repo.InstallationID() {
		t.Errorf("got installation %d, want %d", got, w.Repo.InstallationID())
	}

	w.Repo.Transfer(w.Maintainer, "acme")
	push("d.txt")
	w.Heal()
	w.KnownAs("acme/gadgets")
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)

	w.Repo.Push(w.Author, "trunk", w.Repo.Tip("main"))
	w.Settle(w.Repo.SetDefaultBranch(w.Maintainer, "trunk"))
	w.Shows(pull.Head(), "holdgate (main)", reconciletest.Success)
}

func TestAReusedNameGetsNoCheckAndLendsNoContent(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Drain()
	queued, tip := w.KnownAs("acme/widgets"), w.Repo.Tip("main")
	for _, leave := range []func(){func() { w.Repo.Rename(w.Maintainer, "gadgets") }, func() { w.Repo.Delete(w.Maintainer) }} {
		name := w.Repo.FullName()
		leave()
		successor := w.Hub.NewRepo("acme", name[len("acme/"):], githubtest.Files{"other.txt": "Other\n"})
		requests := w.During(func() {
			for _, subject := range []gate.Subject{gate.PushSubject("main"), gate.PullSubject(pull.Number)} {
				w.Must(w.Reconciler.Run(w.Context(), store.Job{Repo: queued, Subject: subject}))
			}
		})
		stored, err := w.Store.Branch(w.Context(), w.Repo.ID, "main")
		if err != nil || stored.Cleared != tip || len(successor.CheckHistory(successor.Tip("main"))) > 0 {
			t.Errorf("got cleared tip %s and error %v, want %s, after %v", stored.Cleared, err, tip, requests)
		}
	}
	w.KnownAs("")
}

func TestALostRepositoryRestsAndResumes(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	installation := func(action string) func() githubtest.Deliveries {
		return func() githubtest.Deliveries { return w.Repo.Installation(w.Maintainer, action) }
	}
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(w.Review(pull, w.Maintainer))
	for _, way := range []struct {
		name         string
		lose, regain func() githubtest.Deliveries
	}{
		{"suspended", installation("suspend"), installation("unsuspend")},
		{"uninstalled", installation("deleted"), installation("created")},
		{"removed", installation("removed"), installation("added")},
		{
			"archived",
			func() githubtest.Deliveries { return w.Repo.Archive(w.Maintainer, true) },
			func() githubtest.Deliveries { return w.Repo.Archive(w.Maintainer, false) },
		},
		{
			"given to a person",
			func() githubtest.Deliveries { return w.Repo.Transfer(w.Maintainer, w.Author.Login) },
			func() githubtest.Deliveries { return w.Repo.Transfer(w.Maintainer, "acme") },
		},
	} {
		t.Log(way.name)
		// A job finds out for itself.
		w.Deliver(pull.Push(w.Author, githubtest.Files{"notes.txt": way.name}))
		way.lose()
		w.Drain()
		stale := store.Job{Repo: w.KnownAs(""), Subject: gate.PullSubject(pull.Number)}
		stale.Repo.ID = w.Repo.ID
		if got := w.During(func() { w.Must(w.Reconciler.Run(w.Context(), stale)) }); len(got) > 0 {
			t.Errorf("a job of a lost repository made the calls %v", got)
		}
		w.Settle(way.regain())
		w.Shows(pull.Head(), "holdgate", reconciletest.Success) // the approval has stayed

		// An event tells, or else a round does. One that comes late changes nothing.
		told := way.lose()
		if w.Settle(told); told == nil {
			w.Heal()
		}
		w.KnownAs("")
		way.regain()
		w.Heal()
		w.Settle(told)
		w.KnownAs("acme/widgets")
	}

	w.Settle(installation("removed")())
	w.Repo.Push(w.Author, "main", w.Repo.Commit(w.Repo.Tip("main"), githubtest.Files{"web/.envrc": "./web.sh\n"}))
	w.Settle(installation("added")())
	w.Shows(w.Repo.Tip("main"), gate.PushCheck, reconciletest.Held)
}

func TestAFaultAloneLosesNoRepository(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.CleanChange)
	const signIn, list = "apps/create-installation-access-token", "apps/list-repos-accessible-to-installation"
	for _, faults := range []map[string]int{
		{signIn: http.StatusBadGateway},
		{signIn: http.StatusForbidden},
		{"pulls/get": http.StatusNotFound},
		{"pulls/get": http.StatusNotFound, "repos/get": http.StatusNotFound},
		{"repos/get": http.StatusNotFound, list: http.StatusBadGateway},
		{"checks/create": http.StatusForbidden},
	} {
		var lifts []func()
		for operation, status := range faults {
			lifts = append(lifts, w.Hub.Fail(githubtest.Fault{Operation: operation, Status: status}))
		}
		if w.Run(pull) == nil {
			t.Errorf("the job ended under %v", faults)
		}
		for _, lift := range lifts {
			lift()
		}
		w.KnownAs("acme/widgets")
	}
}

func TestAListAloneDropsNoEvent(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(w.Review(pull, w.Maintainer))
	w.Deliver(w.Comment(pull, "/holdgate revoke"))
	stored, err := w.Store.ReposOf(w.Context(), w.Repo.InstallationID())
	w.Must(err)
	w.Must(repos.NewTracker(w.GitHub, w.Store, w.Log).TakeStock(w.Context(), stored, nil)) // as when a list lags, or its pages shift while it is read
	w.Drain()
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
}
