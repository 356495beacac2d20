package judge_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const (
	held    = reconciletest.Held
	success = reconciletest.Success
)

func person(w *reconciletest.World, login string, role githubtest.Role) githubtest.User {
	user := w.Hub.User(login)
	w.Repo.Grant(user, role)
	return user
}

func comment(pull *githubtest.Pull, by githubtest.User, text string) githubtest.Deliveries {
	_, created := pull.Comment(by, text)
	return created
}

func wantText(w *reconciletest.World, run githubtest.CheckRun, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if all := run.Output.Title + "\n" + run.Output.Summary; !strings.Contains(all, text) {
			w.Errorf("the check lacks %q:\n%s", text, all)
		}
	}
}

func TestARejectionOutweighsApprovalsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"comment", "button"} {
		for lifter, want := range map[string]string{"maintainer": success, "admin": success, "other": held, "pushing-admin": held} {
			t.Run(way+", then "+lifter, func(t *testing.T) {
				w := reconciletest.NewFullWorld(t, "")
				other, pusher := person(w, "other", githubtest.Write), person(w, "pushing-admin", githubtest.Admin)
				person(w, "admin", githubtest.Admin)
				pull := w.Open("topic", reconciletest.HeldChange)
				w.Settle(pull.Push(pusher, reconciletest.CleanChange))
				rejected := w.Repo.Press(w.Maintainer, w.Shows(pull.Head(), "holdgate", held), "reject")
				if way == "comment" {
					rejected = comment(pull, w.Maintainer, "/holdgate reject Runs <b>@acme/all</b> on entry")
				}
				w.Settle(rejected, w.Review(pull, other))
				w.Restart()
				w.Settle(rejected)
				check := w.Shows(pull.Head(), "holdgate", held)
				if wantText(w, check, "Rejected: 1 change", "**Rejected** by `maintainer` ("+way); way == "comment" {
					wantText(w, check, "`Runs <b>@acme/all</b> on entry`")
				}
				w.Settle(w.Repo.Press(w.Hub.User(lifter), check, "approve"))
				w.Settle(rejected)
				w.Shows(pull.Head(), "holdgate", want)
			})
		}
	}
}

func TestARejectionHoldsTheSameChangesInEveryCrossing(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	other := person(w, "other", githubtest.Write)
	first := w.Open("first", reconciletest.HeldChange)
	second := w.Open("second", githubtest.Files{".envrc": reconciletest.HeldChange[".envrc"], "notes.txt": "Other notes\n"})
	w.Settle(w.Review(second, other))
	w.Shows(second.Head(), "holdgate", success)
	w.Settle(comment(first, w.Maintainer, "/holdgate reject"), first.Close(w.Author))
	wantText(w, w.Shows(second.Head(), "holdgate", held), "**Rejected** by `maintainer`")

	w.Settle(second.Merge(w.Author, githubtest.Squash))
	w.Settle(w.Repo.Press(other, w.Shows(w.Repo.Tip("main"), gate.PushCheck, held), "approve"))
	w.Settle(w.Repo.Press(w.Maintainer, w.Shows(w.Repo.Tip("main"), gate.PushCheck, held), "approve"))
	w.Shows(w.Repo.Tip("main"), gate.PushCheck, success)
}

func TestAfterARejectionTheAuthorCannotReleaseALaterVersion(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Drain()
	w.Settle(comment(pull, w.Maintainer, "/holdgate reject not this"))
	w.Settle(pull.Push(w.Author, githubtest.Files{".envrc": "./other.sh\n"}))
	check := w.Shows(pull.Head(), "holdgate", held)
	wantText(w, check, "An earlier version was rejected", "`not this`")
	w.Settle(w.Repo.Press(w.Author, check, "approve"))
	wantText(w, w.Shows(pull.Head(), "holdgate", held), "after a rejection the author")
	w.Settle(w.Review(pull, person(w, "other", githubtest.Write)))
	w.Shows(pull.Head(), "holdgate", success)
}

func TestARejectionFailsAWaitingDeploy(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.HeldChange)
	run, _ := w.Repo.StartRun(w.Author, "push", "topic", pull.Head())
	deployment, requested := run.Deploy("production")
	w.Settle(requested)
	w.Settle(comment(pull, w.Maintainer, "/holdgate reject"))
	if state := deployment.State(); state != githubtest.Rejected {
		t.Errorf("the deploy is %v", state)
	}
}

func TestARejectionSurvivesReorderingAndLoss(t *testing.T) {
	t.Parallel()
	t.Run("the same person's earlier approval comes late", func(t *testing.T) {
		w := reconciletest.NewFullWorld(t, "")
		pull := w.Open("topic", reconciletest.HeldChange)
		w.Drain()
		digest := regexp.MustCompile(`/holdgate approve \w+`).FindString(w.Shows(pull.Head(), "holdgate", held).Output.Summary)
		approved := comment(pull, w.Maintainer, digest)
		w.Settle(comment(pull, w.Maintainer, "/holdgate reject"), approved)
		wantText(w, w.Shows(pull.Head(), "holdgate", held), "before their rejection")
	})
	t.Run("its delivery is lost", func(t *testing.T) {
		w := reconciletest.NewFullWorld(t, "")
		pull := w.Open("topic", reconciletest.HeldChange)
		w.Drain()
		comment(pull, w.Maintainer, "/holdgate reject")
		w.Heal()
		wantText(w, w.Shows(pull.Head(), "holdgate", held), "**Rejected** by `maintainer`")
	})
}

func TestOnlyThoseWhoMayApproveReject(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "approval: {by: ['@maintainer', '@author'], self: never}")
	pull := w.Open("topic", reconciletest.HeldChange)
	for _, user := range []githubtest.User{w.Hub.User("reader"), person(w, "unlisted", githubtest.Admin), w.Author, w.Hub.Bot("agent[bot]")} {
		w.Settle(comment(pull, user, "/holdgate reject"))
	}
	w.Settle(w.Review(pull, w.Maintainer))
	w.Shows(pull.Head(), "holdgate", success)
}

func TestOnlyAnAdminOfTheFloorLiftsARejectionUnderIt(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	var err error
	w.Floor, err = policy.ParseFloor([]byte("approval: {by: ['@guard', '@chief', '@second-guard']}"))
	w.Must(err)
	w.Restart()
	pull := w.Open("topic", reconciletest.HeldChange)
	w.Settle(comment(pull, person(w, "guard", githubtest.Write), "/holdgate reject"))
	w.Settle(w.Review(pull, person(w, "admin", githubtest.Admin)), w.Review(pull, person(w, "second-guard", githubtest.Write)))
	w.Shows(pull.Head(), "holdgate", held)
	w.Settle(w.Review(pull, person(w, "chief", githubtest.Admin)))
	w.Shows(pull.Head(), "holdgate", success)
}

func TestRejectOnABranchCountsOnceItsPullRequestHasOpened(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	head := w.Repo.Commit(w.Repo.Tip("main"), reconciletest.HeldChange)
	w.Settle(w.Repo.Push(w.Author, "topic", head))
	pressed := w.Repo.Press(w.Maintainer, w.Shows(head, gate.PushCheck, held), "reject")
	_, opened := w.Repo.Open(w.Author, "topic", "main")
	w.Settle(opened, pressed)
	w.Settle(w.Repo.Press(w.Author, w.Shows(head, "holdgate", held), "approve"))
	wantText(w, w.Shows(head, "holdgate", held), "**Rejected** by")
}

func TestALostRevocationOnAnUnheardPullRequestEndsItsBranchsApproval(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	head := w.Repo.Commit(w.Repo.Tip("main"), reconciletest.HeldChange)
	w.Settle(w.Repo.Push(w.Author, "topic", head))
	w.Settle(w.Repo.Press(w.Maintainer, w.Shows(head, gate.PushCheck, held), "approve"))
	pull, _ := w.Repo.Open(w.Author, "topic", "main")
	comment(pull, w.Maintainer, "/holdgate revoke")
	w.Heal()
	w.Shows(head, "holdgate", held)
}
