package reconcile

import (
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// healsOnce checks that a round runs one job that judges, and whether that was paced.
func (w *world) healsOnce(paced bool) {
	w.Helper()
	if jobs := w.heal(); len(jobs) != 1 || jobs[0].Paced != paced {
		w.Fatalf("got jobs %+v, want one with Paced = %t", jobs, paced)
	}
}

func (w *world) standsAt(commit string) []gate.Subject {
	w.Helper()
	subjects, err := w.reconciler.store.SubjectsAt(w.Context(), w.repo.ID, commit)
	w.must(err)
	return subjects
}

func TestASurveyFollowsAPullRequestWhoseEventsAreLost(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.unheard("topic", cleanChange)
	w.healsOnce(true)
	w.shows(pull.Head(), "holdgate", success)

	pull.Push(w.author, heldChange)
	w.healsOnce(true)
	w.shows(pull.Head(), "holdgate", held)

	review, submitted := pull.Review(w.maintainer, githubtest.Approved, pull.Head())
	w.heal()
	w.shows(pull.Head(), "holdgate", held) // only a signed event approves
	w.settle(submitted)
	w.shows(pull.Head(), "holdgate", success)
	review.Dismiss(w.maintainer)
	w.healsOnce(false)
	w.shows(pull.Head(), "holdgate", held)

	w.settle(w.review(pull, w.maintainer))
	pull.Close(w.author)
	w.healsOnce(false)
	if got := w.standsAt(pull.Head()); got != nil {
		t.Errorf("got %v at the commit of a closed pull request", got)
	}
	pull.Reopen(w.author)
	w.healsOnce(false)
	w.shows(pull.Head(), "holdgate", held)
}

func TestASurveyWithdrawsASuccessThatAnotherBaseWouldInherit(t *testing.T) {
	w := newHealingWorld(t, "")
	w.repo.Push(w.author, "scratch", w.repo.Tip("main"))
	pull := w.open("topic", heldChange)
	w.settle(w.review(pull, w.maintainer))
	w.settle(pull.Retarget(w.author, "scratch"), w.comment(pull, "/holdgate revoke"))
	w.shows(pull.Head(), "holdgate", success)
	pull.Retarget(w.author, "main")
	w.healsOnce(false)
	w.shows(pull.Head(), "holdgate", held)
}

func TestASurveyFindsPushesGroupsAndDeploysAndThenIdles(t *testing.T) {
	w := newHealingWorld(t, "ci: {cancel: false}\n")
	approved, waiting := w.open("approved", heldChange), w.open("waiting", githubtest.Files{"web/.envrc": "./web.sh\n"})
	w.settle(w.review(approved, w.maintainer))

	group, _ := approved.Enqueue(w.maintainer, githubtest.Squash)
	ofMain, _ := w.repo.StartRun(w.author, "push", "main", w.repo.Tip("main"))
	ofPull, _ := waiting.StartRun(w.author)
	passing, _ := ofMain.Deploy("production")
	blocked, _ := ofPull.Deploy("production")
	w.heal()
	w.shows(group.Head, "holdgate", success)
	if passing.State() != githubtest.Admitted || blocked.State() != githubtest.Waiting || len(blocked.Notes()) != 1 {
		t.Errorf("got deploys %v and %v, with notes %q", passing.State(), blocked.State(), blocked.Notes())
	}

	group.Dequeue()
	w.repo.Push(w.author, "main", w.repo.Commit(w.repo.Tip("main"), githubtest.Files{"api/.envrc": "./api.sh\n"}))
	w.heal()
	w.shows(w.repo.Tip("main"), gate.PushCheck, held)
	if got := w.standsAt(group.Head); got != nil {
		t.Errorf("got %v at the commit of a group that is gone", got)
	}

	w.heal() // fills the cache of ETags
	var jobs []store.Job
	var costly []string
	for _, request := range w.during(func() { jobs = w.heal() }) {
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
	w := newHealingWorld(t, "")
	w.open("topic", cleanChange)
	w.must(w.reconciler.Run(w.Context(), store.Job{Task: store.TaskSurvey, Repo: w.knownAs("acme/widgets")}))
	if jobs := w.drain(); slices.ContainsFunc(jobs, func(job store.Job) bool { return job.Paced }) {
		t.Errorf("got %+v", jobs)
	}
}

func TestOnlyANewFloorHasPullRequestsJudgedAgain(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.open("topic", cleanChange)
	w.drain()
	restart := func(text string) []githubtest.Request {
		floor, err := policy.ParseFloor([]byte(text))
		w.must(err)
		old := w.reconciler
		w.reconciler = New(old.appID, old.github, old.store, old.log, old.metrics)
		w.reconciler.SetFloor(floor)
		w.must(w.reconciler.applyFloor(w.Context()))
		return w.during(func() { w.drain() })
	}
	const strict = "profile: strict\nobserve: ['acme/lab-*']\n"
	restart(strict)
	w.shows(pull.Head(), "holdgate", held)
	if got := restart(strict); len(got) > 0 {
		t.Errorf("the same floor cost %v", got)
	}
	w.settle(w.repo.Rename(w.maintainer, "lab-widgets"))
	w.shows(pull.Head(), "holdgate", success)
	w.settle(w.repo.Rename(w.maintainer, "widgets"))
	w.shows(pull.Head(), "holdgate", held)
}

func TestASurveyThatFailsIsTriedAgain(t *testing.T) {
	w := newHealingWorld(t, "")
	pull := w.unheard("topic", cleanChange)
	w.hub.Fail(githubtest.Fault{Operation: "pulls/list", Status: http.StatusBadGateway, Times: 1})
	w.heal()
	w.shows(pull.Head(), "holdgate", success)
}
