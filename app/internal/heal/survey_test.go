package heal_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// healsOnce checks that a round runs one job that judges, and whether that was paced.
func healsOnce(w *reconciletest.World, paced bool) {
	w.Helper()
	if jobs := w.Heal(); len(jobs) != 1 || jobs[0].Paced != paced {
		w.Fatalf("got jobs %+v, want one with Paced = %t", jobs, paced)
	}
}

func standsAt(w *reconciletest.World, commit string) (subjects []gate.Subject) {
	w.Helper()
	heads, err := w.Store.HeadsAt(w.Context(), w.Repo.ID, commit)
	w.Must(err)
	for _, head := range heads {
		subjects = append(subjects, head.Subject)
	}
	return subjects
}

func TestASurveyFollowsAPullRequestWhoseEventsAreLost(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Unheard("topic", reconciletest.CleanChange)
	healsOnce(w, true)
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)

	pull.Push(w.Author, reconciletest.HeldChange)
	healsOnce(w, true)
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)

	review, submitted := pull.Review(w.Maintainer, githubtest.Approved, pull.Head())
	w.Heal()
	w.Shows(pull.Head(), "holdgate", reconciletest.Held) // only a signed event approves
	w.Settle(submitted)
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	review.Dismiss(w.Maintainer)
	healsOnce(w, false)
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)

	w.Settle(w.Review(pull, w.Maintainer))
	pull.Close(w.Author)
	healsOnce(w, false)
	if got := standsAt(w, pull.Head()); got != nil {
		t.Errorf("got %v at the commit of a closed pull request", got)
	}
	pull.Reopen(w.Author)
	healsOnce(w, false)
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
}

func TestASurveyWithdrawsASuccessThatAnotherBaseWouldInherit(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	w.Repo.Push(w.Author, "scratch", w.Repo.Tip("main"))
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(w.Review(pull, w.Maintainer))
	w.Settle(pull.Retarget(w.Author, "scratch"), w.Comment(pull, "/holdgate revoke"))
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	pull.Retarget(w.Author, "main")
	healsOnce(w, false)
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
}

func TestASurveyFindsPushesGroupsAndDeploysAndThenIdles(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "ci: {cancel: false}\n")
	approved, waiting := w.Open("approved", reconciletest.HeldChange), w.Open("waiting", githubtest.Files{"web/.envrc": "./web.sh\n"})
	w.Settle(w.Review(approved, w.Maintainer))

	group, _ := approved.Enqueue(w.Maintainer, githubtest.Squash)
	ofMain, _ := w.Repo.StartRun(w.Author, "push", "main", w.Repo.Tip("main"))
	ofPull, _ := waiting.StartRun(w.Author)
	passing, _ := ofMain.Deploy("production")
	blocked, _ := ofPull.Deploy("production")
	w.Heal()
	w.Shows(group.Head, "holdgate", reconciletest.Success)
	if passing.State() != githubtest.Admitted || blocked.State() != githubtest.Waiting || len(blocked.Notes()) != 1 {
		t.Errorf("got deploys %v and %v, with notes %q", passing.State(), blocked.State(), blocked.Notes())
	}

	group.Dequeue()
	w.Repo.Push(w.Author, "main", w.Repo.Commit(w.Repo.Tip("main"), githubtest.Files{"api/.envrc": "./api.sh\n"}))
	w.Heal()
	w.Shows(w.Repo.Tip("main"), gate.PushCheck, reconciletest.Held)
	if got := standsAt(w, group.Head); got != nil {
		t.Errorf("got %v at the commit of a group that is gone", got)
	}

	w.Heal() // fills the cache of ETags
	var jobs []store.Job
	var costly []string
	for _, request := range w.During(func() { jobs = w.Heal() }) {
		if request.Status != http.StatusNotModified {
			costly = append(costly, request.Operation)
		}
	}
	// Those two are the App's own calls, once a round, and not the installation's.
	if diff := cmp.Diff([]string{"apps/list-installations", "apps/list-webhook-deliveries"}, costly); diff != "" || jobs != nil {
		t.Errorf("an idle round ran %+v\n%s", jobs, diff)
	}
}

func TestASurveyLeavesAloneWhatIsQueued(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	w.Open("topic", reconciletest.CleanChange)
	w.Must(w.Reconciler.Run(w.Context(), store.Job{Task: store.TaskSurvey, Repo: w.KnownAs("acme/widgets")}))
	if jobs := w.Drain(); slices.ContainsFunc(jobs, func(job store.Job) bool { return job.Paced }) {
		t.Errorf("got %+v", jobs)
	}
}

func TestOnlyANewFloorHasPullRequestsJudgedAgain(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Drain()
	restart := func(text string) []githubtest.Request {
		floor, err := policy.ParseFloor([]byte(text))
		w.Must(err)
		w.Floor = floor
		w.Restart()
		w.Must(w.Reconciler.Healer.ApplyFloor(w.Context()))
		return w.During(func() { w.Drain() })
	}
	const strict = "profile: strict\nobserve: ['acme/lab-*']\n"
	restart(strict)
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
	if got := restart(strict); len(got) > 0 {
		t.Errorf("the same floor cost %v", got)
	}
	w.Settle(w.Repo.Rename(w.Maintainer, "lab-widgets"))
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
	w.Settle(w.Repo.Rename(w.Maintainer, "widgets"))
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
}

func TestASurveyThatFailsIsTriedAgain(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Unheard("topic", reconciletest.CleanChange)
	w.Hub.Fail(githubtest.Fault{Operation: "pulls/list", Status: http.StatusBadGateway, Times: 1})
	w.Heal()
	w.Shows(pull.Head(), "holdgate", reconciletest.Success)
}
