package reconcile

import (
	"net/http"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// knownAs checks the repository's stored name, which is "" if it is lost.
func (w *world) knownAs(name string) gate.Repo {
	w.Helper()
	known, _, err := w.reconciler.store.Repo(w.Context(), w.repo.ID)
	if err != nil || known.Name != name {
		w.Fatalf("got name %q and error %v, want %q", known.Name, err, name)
	}
	return known.Repo
}

func TestJobsFollowARepositoryThatMoves(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", cleanChange)
	w.drain()
	push := func(name string) githubtest.Deliveries { return pull.Push(w.author, githubtest.Files{name: "Text\n"}) }

	old := push("a.txt")
	w.repo.Rename(w.maintainer, "gadgets") // unheard of, so reads and writes are redirected
	w.settle(old)
	w.shows(pull.Head(), "holdgate", success)
	w.settle(push("b.txt"))
	w.settle(old)
	w.knownAs("acme/gadgets")

	queued := push("c.txt")
	w.deliver(queued)
	w.settle(w.repo.Transfer(w.maintainer, "initech"))
	w.shows(pull.Head(), "holdgate", success)
	w.settle(old, queued)
	if got := w.knownAs("initech/gadgets").Installation; got != w.repo.InstallationID() {
		t.Errorf("got installation %d, want %d", got, w.repo.InstallationID())
	}

	w.repo.Transfer(w.maintainer, "acme")
	push("d.txt")
	w.heal()
	w.knownAs("acme/gadgets")
	w.shows(pull.Head(), "holdgate", success)

	w.repo.Push(w.author, "trunk", w.repo.Tip("main"))
	w.settle(w.repo.SetDefaultBranch(w.maintainer, "trunk"))
	w.shows(pull.Head(), "holdgate (main)", success)
}

func TestAReusedNameGetsNoCheckAndLendsNoContent(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", heldChange)
	w.drain()
	queued, tip := w.knownAs("acme/widgets"), w.repo.Tip("main")
	for _, leave := range []func(){func() { w.repo.Rename(w.maintainer, "gadgets") }, func() { w.repo.Delete(w.maintainer) }} {
		name := w.repo.FullName()
		leave()
		successor := w.hub.NewRepo("acme", name[len("acme/"):], githubtest.Files{"other.txt": "Other\n"})
		requests := w.during(func() {
			for _, subject := range []gate.Subject{pushSubject("main"), pullSubject(pull.Number)} {
				w.must(w.reconciler.Run(w.Context(), store.Job{Repo: queued, Subject: subject}))
			}
		})
		stored, err := w.reconciler.store.Branch(w.Context(), w.repo.ID, "main")
		if err != nil || stored.Cleared != tip || len(successor.CheckHistory(successor.Tip("main"))) > 0 {
			t.Errorf("got cleared tip %s and error %v, want %s, after %v", stored.Cleared, err, tip, requests)
		}
	}
	w.knownAs("")
}

func TestALostRepositoryRestsAndResumes(t *testing.T) {
	w := newHealingWorld(t, "")
	installation := func(action string) func() githubtest.Deliveries {
		return func() githubtest.Deliveries { return w.repo.Installation(w.maintainer, action) }
	}
	pull := w.open("topic", heldChange)
	w.settle(w.review(pull, w.maintainer))
	for _, way := range []struct {
		name         string
		lose, regain func() githubtest.Deliveries
	}{
		{"suspended", installation("suspend"), installation("unsuspend")},
		{"uninstalled", installation("deleted"), installation("created")},
		{"removed", installation("removed"), installation("added")},
		{
			"archived",
			func() githubtest.Deliveries { return w.repo.Archive(w.maintainer, true) },
			func() githubtest.Deliveries { return w.repo.Archive(w.maintainer, false) },
		},
		{
			"given to a person",
			func() githubtest.Deliveries { return w.repo.Transfer(w.maintainer, w.author.Login) },
			func() githubtest.Deliveries { return w.repo.Transfer(w.maintainer, "acme") },
		},
	} {
		t.Log(way.name)
		// A job finds out for itself.
		w.deliver(pull.Push(w.author, githubtest.Files{"notes.txt": way.name}))
		way.lose()
		w.drain()
		stale := store.Job{Repo: w.knownAs(""), Subject: pullSubject(pull.Number)}
		stale.Repo.ID = w.repo.ID
		if got := w.during(func() { w.must(w.reconciler.Run(w.Context(), stale)) }); len(got) > 0 {
			t.Errorf("a job of a lost repository made the calls %v", got)
		}
		w.settle(way.regain())
		w.shows(pull.Head(), "holdgate", success) // the approval has stayed

		// An event tells, or else a round does. One that comes late changes nothing.
		told := way.lose()
		if w.settle(told); told == nil {
			w.heal()
		}
		w.knownAs("")
		way.regain()
		w.heal()
		w.settle(told)
		w.knownAs("acme/widgets")
	}

	w.settle(installation("removed")())
	w.repo.Push(w.author, "main", w.repo.Commit(w.repo.Tip("main"), githubtest.Files{"web/.envrc": "./web.sh\n"}))
	w.settle(installation("added")())
	w.shows(w.repo.Tip("main"), gate.PushCheck, held)
}

func TestAFaultAloneLosesNoRepository(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", cleanChange)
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
			lifts = append(lifts, w.hub.Fail(githubtest.Fault{Operation: operation, Status: status}))
		}
		if w.run(pull) == nil {
			t.Errorf("the job ended under %v", faults)
		}
		for _, lift := range lifts {
			lift()
		}
		w.knownAs("acme/widgets")
	}
}

func TestAListAloneDropsNoEvent(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", heldChange)
	w.settle(w.review(pull, w.maintainer))
	w.deliver(w.comment(pull, "/holdgate revoke"))
	stored, err := w.reconciler.store.ReposOf(w.Context(), w.repo.InstallationID())
	w.must(err)
	w.must(w.reconciler.takeStock(w.Context(), stored, nil)) // as when a list lags, or its pages shift while it is read
	w.drain()
	w.shows(pull.Head(), "holdgate", held)
}
