package e2e_test

import (
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// loosenings are the edits by which a policy could release itself.
var loosenings = map[string]githubtest.Edit{
	"observe":      policy("mode: observe\n"),
	"allow":        policy(`allow: ["**"]`),
	"new approver": policy(`approval: {by: ["@colleague"]}`),
	"removed":      githubtest.Removed(".github/holdgate.yml"),
}

func TestPolicyInThePullRequestDoesNotApply(t *testing.T) {
	t.Parallel()
	forEach(t, loosenings, func(t *testing.T, edit githubtest.Edit) {
		w := newWorld(t, policy(`approval: {by: ["@maintainer"]}`))
		p := w.open(held, edit)
		wantText(t, page(w.wantAlwaysHeld(p)), tasksPath, ".github/holdgate.yml")
		w.deliver(w.press(p, w.colleague))
		w.wantRefused(p, w.colleague)
	})
}

func TestPolicyComesFromTheDefaultBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.branch("scratch", mainBranch, policy("mode: observe\n"))
	p, sent := w.propose("topic", "scratch", held)
	w.deliver(sent)
	w.wantCheck(p.Head(), "holdgate (scratch)", "action_required")
}

func TestApprovalBy(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{
		"login": `approval: {by: ["@Maintainer", "@reader"]}`,
		"team":  `approval: {by: ["@acme/security"]}`,
	}, func(t *testing.T, text string) {
		w := newWorld(t, policy(text))
		w.github.Join("acme/security", w.maintainer, githubtest.Active)
		w.github.Join("acme/security", w.reader, githubtest.Active)
		w.github.Join("acme/security", w.colleague, githubtest.Pending)
		p := w.open(held)
		// Not named, only invited, and named but without write access.
		for _, who := range []user{w.author, w.colleague, w.reader} {
			w.deliver(w.press(p, who))
			w.wantRefused(p, who)
		}
		w.deliver(w.press(p, w.maintainer))
		w.wantSuccess(p)
	})
}

func TestApprovalCountIsOfPeople(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("approval: {count: 2}\n"))
	p := w.open(held)
	for _, release := range methods {
		w.deliver(release(w, p, w.maintainer))
	}
	w.wantAlwaysHeld(p)
	review, submitted := p.Review(w.colleague, githubtest.Approved, p.Head())
	w.deliver(submitted)
	w.wantSuccess(p)
	w.deliver(review.Dismiss(w.colleague))
	w.wantHeld(p)
}

func TestApprovalMethods(t *testing.T) {
	t.Parallel()
	for allowed, release := range methods {
		t.Run(allowed, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, policy("approval: {methods: ["+allowed+"]}\n"))
			p := w.open(held)
			if offered := w.wantHeld(p).Offers("approve"); offered != (allowed == "button") {
				t.Errorf("the button is offered: %v", offered)
			}
			for name, attempt := range tokenMethods {
				if name != allowed {
					w.deliver(attempt(w, p, w.colleague))
					w.wantRefused(p, w.colleague)
				}
			}
			w.deliver(release(w, p, w.maintainer))
			w.wantSuccess(p)
		})
	}
}

func TestSelfNever(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("approval: {self: never}\n"))
	p := w.open(held)
	w.deliver(p.Push(w.colleague, clean))
	for _, who := range []user{w.author, w.colleague} {
		w.deliver(w.press(p, who))
		w.wantRefused(p, who)
	}
	w.deliver(w.press(p, w.maintainer))
	w.wantSuccess(p)
}

func TestBrokenPolicyHolds(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{
		"syntax":      "approval: [\n",
		"unknown key": "mode: observe\napprovers: {count: 2}\n",
	}, func(t *testing.T, text string) {
		w := newWorld(t, policy(text))
		p := w.open(clean)
		wantText(t, page(w.wantAlwaysHeld(p)), ".github/holdgate.yml")

		mend, sent := w.propose("mend", mainBranch, policy("approval: {count: 2}\n"))
		w.deliver(sent)
		w.deliver(w.press(mend, w.maintainer))
		w.wantSuccess(mend)
	})
}

func TestBrokenPolicyKeepsTheLastValidApprovers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(`approval: {by: ["@maintainer"]}`))
	p := w.open(clean)
	w.wantSuccess(p)
	w.release(w.advanceMain(policy("approval: [\n")), pushCheck)
	w.deliver(p.Push(w.author, held))
	w.deliver(w.press(p, w.colleague))
	w.wantRefused(p, w.colleague)
	w.deliver(w.press(p, w.maintainer))
	w.wantSuccess(p)
}

func TestAdminStandsInForMissingApprovers(t *testing.T) {
	t.Parallel()
	type situation struct {
		approval string
		released bool
	}
	forEach(t, map[string]situation{
		"approver has left":      {`{by: ["@gone"]}`, true},
		"approver can only read": {`{by: ["@reader"]}`, true},
		"team is empty":          {`{by: ["@acme/gone"]}`, true},
		"more than all writers":  {`{count: 5}`, true},
		"only the barred author": {`{by: ["@author"], self: never}`, true},
		"approver exists":        {`{by: ["@gone", "@maintainer"]}`, false},
		"team has a member":      {`{by: ["@acme/security"]}`, false},
		"just enough writers":    {`{count: 4}`, false},
	}, func(t *testing.T, s situation) {
		w := newWorld(t, policy("approval: "+s.approval))
		admin := w.admin()
		w.github.Join("acme/security", w.maintainer, githubtest.Active)
		p := w.open(policy("approval: {count: 1}\n"), clean)
		wantText(t, page(w.wantHeld(p)), "repository admin")
		w.deliver(w.press(p, w.colleague))
		w.wantAlwaysHeld(p)
		w.deliver(w.press(p, admin))
		if !s.released {
			w.wantAlwaysHeld(p)
			return
		}
		w.wantSuccess(p)
		if w.count("audit WHERE outcome = 'released' AND reason LIKE '%admin standing in%'") != 1 {
			t.Error("the audit log does not say that an admin stood in")
		}
		w.deliver(comment(p, admin, "/holdgate revoke"))
		w.wantHeld(p)
	})
}

func TestAdminStandsInForNothingButThePolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(`approval: {by: ["@gone"]}`))
	admin, mended := w.admin(), policy("approval: {count: 1}\n")
	mixed := w.open(mended, held)
	w.deliver(w.press(mixed, admin))
	w.wantRefused(mixed, admin)

	// A broken policy holds every change under its own path.
	broken := w.advanceMain(policy("approval: [\n"))
	w.deliver(w.repo.Press(admin, w.wantButton(broken, pushCheck), "approve"))
	w.wantCheck(broken, pushCheck, "success")
	other, first := w.propose("other", mainBranch, clean)
	mend, second := w.propose("mend", mainBranch, mended)
	w.deliver(first, second)
	w.deliver(w.press(other, admin), w.press(mend, admin))
	w.wantRefused(other, admin)
	w.wantSuccess(mend)
}

func (w *world) admin() user {
	admin := w.github.User("admin")
	w.repo.Grant(admin, githubtest.Admin)
	return admin
}
