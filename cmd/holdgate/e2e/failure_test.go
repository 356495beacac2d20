package e2e_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// failDuring sends deliveries while GitHub has a fault. It returns once the
// server has met the fault and put the work aside, with the fault still there.
func (w *world) failDuring(fault githubtest.Fault, sent deliveries) (lift func()) {
	w.t.Helper()
	earlier := len(w.github.Requests())
	lift = w.github.Fail(fault)
	w.send(sent)
	eventually(w.t, "the server to meet the fault", func() bool {
		met := slices.ContainsFunc(w.github.Requests()[earlier:], func(r githubtest.Request) bool { return r.Status == fault.Status })
		return met && w.count(runningJobs) == 0
	})
	return lift
}

func TestOutageDelaysACleanVerdict(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]githubtest.Fault{
		"unavailable":  {Status: http.StatusServiceUnavailable},
		"rate limited": {Operation: "pulls/get", Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}},
		"token ended":  {Operation: "pulls/get", Status: http.StatusUnauthorized},
	}, func(t *testing.T, fault githubtest.Fault) {
		w := newWorld(t)
		p, sent := w.propose("topic", mainBranch, clean)
		lift := w.failDuring(fault, sent)
		w.wantNeverPassed(p)
		lift()
		w.drain()
		w.wantSuccess(p)
	})
}

// A first run shows which operations a verdict takes. Each then fails in a run of its own.
func TestNoFailingCallLetsHeldContentPass(t *testing.T) {
	t.Parallel()
	trial := newWorld(t)
	atStart := len(trial.github.Requests())
	trial.open(held)
	operations := map[string]string{}
	for _, request := range trial.github.Requests()[atStart:] {
		operations[request.Operation] = request.Operation
	}
	forEach(t, operations, func(t *testing.T, operation string) {
		w := newWorld(t)
		p, sent := w.propose("topic", mainBranch, held)
		w.failDuring(githubtest.Fault{Operation: operation, Status: http.StatusBadGateway}, sent)()
		w.drain()
		wantText(t, page(w.wantAlwaysHeld(p)), "./setup.sh")
	})
}

// "Not Found" for an object that a tree names must not be read as "no such file".
func TestMissingObjectIsNoPass(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{"policy": "git/get-blob", "tree": "git/get-tree"}, func(t *testing.T, operation string) {
		w := newWorld(t, policy(`hold: ["docs/**"]`))
		p, sent := w.propose("topic", mainBranch, clean)
		w.failDuring(githubtest.Fault{Operation: operation, Status: http.StatusNotFound}, sent)
		w.wantNeverPassed(p)
	})
}

func TestApprovalWaitsUntilItCanBeChecked(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]string{
		"permission": "repos/get-collaborator-permission-level",
		"pushers":    "repos/list-activities",
	}, func(t *testing.T, operation string) {
		w := newWorld(t)
		p := w.open(held)
		lift := w.failDuring(githubtest.Fault{Operation: operation, Status: http.StatusInternalServerError}, w.review(p, w.maintainer))
		w.wantNeverPassed(p)
		lift()
		w.drain()
		w.wantSuccess(p)
	})
}

func TestWithdrawalIsPublishedAfterAnOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	w.deliver(w.press(p, w.maintainer))
	w.failDuring(githubtest.Fault{Operation: "checks/create", Status: http.StatusBadGateway}, comment(p, w.maintainer, "/holdgate revoke"))()
	w.drain()
	w.wantHeld(p)
}

func TestAcknowledgedEventsSurviveAKill(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	approved := w.open(held)
	other, opened := w.propose("other", mainBranch, files{".envrc": "./enter.sh\n"})

	lift := w.github.Fail(githubtest.Fault{Status: http.StatusServiceUnavailable})
	w.send(w.press(approved, w.maintainer), opened)
	w.kill()
	w.wantNeverPassed(approved)
	lift()
	w.start()
	w.drain()
	w.wantSuccess(approved)
	w.wantAlwaysHeld(other)
}

func TestApprovalsAndButtonsSurviveAKill(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("approval: {count: 2}\n"))
	p := w.open(held)
	w.deliver(w.press(p, w.maintainer))
	w.kill()
	w.start()
	w.deliver(w.press(p, w.colleague))
	w.wantSuccess(p)
}

func TestNoSuccessStandsWhileThePullRequestCannotBeRead(t *testing.T) {
	t.Parallel()
	type change struct {
		cause func(*world, *pull) deliveries
		then  string
	}
	forEach(t, map[string]change{
		"revoked":   {func(w *world, p *pull) deliveries { return comment(p, w.maintainer, "/holdgate revoke") }, "action_required"},
		"reopened":  {func(w *world, p *pull) deliveries { p.Close(w.author); return p.Reopen(w.author) }, "action_required"},
		"unchanged": {func(w *world, p *pull) deliveries { return w.review(p, w.colleague) }, "success"},
		"twin opened": {func(w *world, p *pull) deliveries {
			w.repo.Push(w.author, "twin", p.Head())
			_, opened := w.repo.Open(w.author, "twin", mainBranch)
			return opened
		}, "action_required"},
	}, func(t *testing.T, c change) {
		w := newWorld(t)
		p := w.open(held)
		w.deliver(w.press(p, w.maintainer))
		w.wantSuccess(p)
		lift := w.failDuring(githubtest.Fault{Operation: "pulls/get", Status: http.StatusBadGateway}, c.cause(w, p))
		w.wantCheck(p.Head(), checkName, "")
		lift()
		w.drain()
		w.wantCheck(p.Head(), checkName, c.then)
	})
}

func TestReviewCountsWhereGitHubKeepsNoActivityLog(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.github.Fail(githubtest.Fault{Operation: "repos/list-activities", Status: http.StatusNotFound})
	p := w.open(held)
	w.deliver(w.review(p, w.maintainer))
	w.wantSuccess(p)
}
