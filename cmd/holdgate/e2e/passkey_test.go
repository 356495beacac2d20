package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestPasskeyAloneReleasesEveryKindOfCrossing(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t, policy(passkeyOnly+keepRuns+"deploy: {always: [staging]}\n"))
	w.advanceMain(license)
	sole := w.withPasskey(w.author)
	release := func(commit, name string) {
		t.Helper()
		if run := w.wantCheck(commit, name, "action_required"); run.Offers("approve") || run.Offers("reject") || !strings.Contains(page(run), "Use your passkey") {
			t.Errorf("%s offers a button, or does not ask for a passkey:\n%s", name, page(run))
		}
		sole.approve(w.linkOn(commit, name))
		w.wantCheck(commit, name, "success")
	}

	p := w.open(held)
	d := w.deploy("pull_request", "topic", p.Head())
	w.play(w.review(p, w.maintainer), w.approveByComment(p, w.maintainer))
	w.wantRefused(p, w.maintainer)
	release(p.Head(), checkName)
	w.wantDeploys(githubtest.Admitted, d)

	tip := w.advanceMain(envrc)
	release(tip, pushCheck)

	d = w.enter(w.run("push", mainBranch, tip), "staging")
	sole.read("/inbox", "Deploy to staging", "every deploy to this environment", "1 deploy waits")
	release(tip, "holdgate: deploy staging")
	w.wantDeploys(githubtest.Admitted, d)

	unapproved, sent := w.propose("other", mainBranch, files{"web/.envrc": "./enter.sh\n"})
	w.play(sent)
	group, sent := unapproved.Enqueue(w.maintainer, githubtest.Merge)
	w.play(sent)
	release(group.Head, checkName)

	wantText(t, w.mustOperate("log", "--action", "passkey"), "enrolled", "confirmed", sole.fingerprint+", by the operator")
	wantText(t, w.mustOperate("log", "--action", "approve", "--self"), "by author (passkey): passkey "+sole.fingerprint)
}

// Each case spoils a signature that the page was right to ask for, or asks for one that the page would not.
func TestPasskeyGoesThroughTheGate(t *testing.T) {
	t.Parallel()
	type attempt struct {
		policy, floor string
		byAuthor      bool
		// meanwhile happens between the signature and its arrival.
		meanwhile func(w *inboxWorld, p *pull)
		want      string
	}
	forEach(t, map[string]attempt{
		"write access lost": {want: "do not have write access", meanwhile: func(w *inboxWorld, _ *pull) { w.repo.Grant(w.colleague, githubtest.Read) }},
		"by":                {policy: `approval: {methods: [passkey], by: ["@maintainer"]}`, want: "does not list them"},
		"count":             {policy: `approval: {methods: [passkey], count: 2}`, want: "not released yet"},
		"self":              {policy: `approval: {methods: [passkey], self: never}`, byAuthor: true, want: "does not let the author"},
		"floor":             {floor: `approval: {methods: [button]}`, want: "not released yet"},
		"revocation": {want: "before approvals were revoked", meanwhile: func(w *inboxWorld, p *pull) {
			w.deliver(comment(p, w.maintainer, "/holdgate revoke"))
		}},
		"rejection": {want: "not released yet", meanwhile: func(w *inboxWorld, p *pull) { w.deliver(comment(p, w.maintainer, "/holdgate reject no")) }},
		"own later rejection": {want: "before their rejection", meanwhile: func(w *inboxWorld, p *pull) {
			w.deliver(comment(p, w.colleague, "/holdgate reject no"))
		}},
		"unheard push": {want: "other changes than those held now", meanwhile: func(w *inboxWorld, p *pull) { p.Push(w.author, envrc) }},
	}, func(t *testing.T, c attempt) {
		w := newStoppedInboxWorld(t, defaultEngine(), policy(cmp.Or(c.policy, passkeyOnly)))
		if c.floor != "" {
			w.setFloor(c.floor)
		}
		w.launch()
		p := w.open(held)
		v := w.withPasskey(map[bool]user{true: w.author, false: w.colleague}[c.byAuthor])
		signature := v.signature(w.withPasskey(w.maintainer).formOn(w.linkTo(p)))
		if c.meanwhile != nil {
			c.meanwhile(w, p)
		}
		v.submit(signature, c.want)
		w.wantNeverPassed(p)
	})
}

func TestPasskeysAddUpAndCanBeRevoked(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t, policy(`approval: {methods: [passkey], count: 2}`))
	p, first := w.open(held), w.withPasskey(w.colleague)
	link := w.linkTo(p)
	first.approve(link)
	wantNoText(t, first.read(link, "You have approved this"), "Approve with my passkey")
	w.withPasskey(w.maintainer).approve(link)
	w.wantSuccess(p)
	first.read(link, "does not wait now", "Approved by colleague, maintainer", "./setup.sh")
	w.deliver(comment(p, w.maintainer, "/holdgate revoke"))
	w.wantHeld(p)
}

func TestPasskeyLiftsItsOwnersRejection(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t, policy(passkeyOnly))
	p := w.open(held)
	w.deliver(comment(p, w.colleague, "/holdgate reject <b>not yet</b>"))
	wantNoText(t, w.withPasskey(w.maintainer).read(w.linkTo(p), "Rejected", "<b>not yet</b>", "until whoever rejected it"), "Approve with my passkey", "<b>not yet")
	w.withPasskey(w.colleague).approve(w.linkTo(p))
	w.wantSuccess(p)
}

func TestNoTokenOrButtonLiftsARejectionWhereEitherSideTakesOnlyPasskeys(t *testing.T) {
	t.Parallel()
	forEach(t, map[string][2]string{"floor": {keepRuns, passkeyOnly}, "policy": {passkeyOnly, keepRuns}}, func(t *testing.T, sides [2]string) {
		w := newStoppedInboxWorld(t, defaultEngine(), policy(sides[0]))
		w.setFloor(sides[1])
		w.launch()
		p := w.open(held)
		w.withPasskey(w.author).approve(w.linkTo(p))
		w.deliver(comment(p, w.maintainer, "/holdgate reject no"))
		w.deliver(w.approveByComment(p, w.maintainer))
		w.deliver(w.press(p, w.maintainer))
		w.wantAlwaysHeld(p)
		w.withPasskey(w.maintainer).approve(w.linkTo(p))
		w.wantSuccess(p)
	})
}

func TestPasskeyApprovesWhatItsPageShows(t *testing.T) {
	t.Parallel()
	workflow := func(more string) files { return ci("sh ci/test.sh", more) }
	w := newInboxWorld(t, policy(passkeyOnly+keepRuns+"branches: ['release/*']"), workflow("    env: {T: '${{ secrets.NPM_TOKEN }}'}\n"), files{"ci/test.sh": "echo a\n"})
	w.advanceMain(license)
	v, edit := w.withPasskey(w.maintainer), files{"ci/test.sh": "echo b\n"}

	// The link on a branch's check leads to its pull request, once it has one.
	link := w.linkOn(w.push("topic", mainBranch, edit), pushCheck)
	p, opened := w.repo.Open(w.author, "topic", mainBranch)
	w.deliver(opened)
	v.read(link, "pull request #1", "Approve with my passkey")

	// The same digest with less power, for another target, changes nothing on this page.
	w.push("scratch", mainBranch, workflow(""))
	_, sent := w.propose("decoy", "scratch", edit)
	w.deliver(sent)
	v.read(w.linkTo(p), "with NPM_TOKEN")

	_, signed := v.ask("/inbox/release", v.signature(v.formOn(link)), http.StatusOK, counts)
	w.deliver(p.Push(w.author, envrc))
	wantNoText(t, v.read(signed.String(), "./enter.sh"), counts)

	// Each pull request that shares a check has its own findings.
	w.push("release/b", mainBranch, news)
	w.play(w.repo.Push(w.author, "release/a", w.push("step", "release/b", envrc)))
	w.branch("shared", "step", held)
	var pulls []*pull
	for _, base := range []string{"release/a", "release/b"} {
		p, opened := w.repo.Open(w.author, "shared", base)
		w.deliver(opened)
		pulls = append(pulls, p)
	}
	wantNoText(t, v.read(w.addressIn(w.repo.ID, pulls[0]), "./setup.sh"), "./enter.sh")
	v.read(w.addressIn(w.repo.ID, pulls[1]), "./setup.sh", "./enter.sh")

	w.repo.Push(w.author, "twin", p.Head())
	twin, opened := w.repo.Open(w.author, "twin", mainBranch)
	w.deliver(opened)
	v.submit(v.signature(v.formOn(w.addressIn(w.repo.ID, twin))), counts, "shares its check")
	w.wantAlwaysHeld(twin)
}

func TestEachRunThatMayDeployMoreHasItsOwnHold(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t, policy(passkeyOnly))
	tip, v := w.advanceMain(license), w.withPasskey(w.maintainer)
	runs := []*githubtest.Run{w.run("workflow_run", mainBranch, tip), w.run("workflow_run", mainBranch, tip)}
	deploys := []*githubtest.Deployment{w.enter(runs[0], production), w.enter(runs[1], production)}
	for i, left := range []string{"2 waiting", "1 waiting"} {
		link := regexp.MustCompile(fmt.Sprint(`href="/gate([^"]*)">Deploy to production, by run `, runs[i].ID)).FindStringSubmatch(v.read("/inbox", left))
		v.read(link[1], fmt.Sprint("/actions/runs/", runs[i].ID), "started by workflow_run can")
		w.wantWaiting(deploys[i:]...)
		v.approve(link[1])
		w.wantDeploys(githubtest.Admitted, deploys[i])
	}
	v.read("/inbox", "Nothing waits")
}

func TestPasskeyCountsOnlyWhereThePolicyListsIt(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t)
	p, v := w.open(held), w.withPasskey(w.maintainer)
	wantNoText(t, v.read(w.linkTo(p), "releases nothing"), "Approve with my passkey")
	digest := strings.TrimPrefix(w.command(w.wantHeld(p)), "/holdgate approve ")
	form := url.Values{"repo": {fmt.Sprint(w.repo.ID)}, "subject": {"pull/1"}, "head": {p.Head()}, "target": {mainBranch}, "digest": {digest}}
	v.ask("/inbox/release/challenge", form, http.StatusConflict, "takes no passkey")
}

func TestForgedSignaturesReleaseNothing(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t, policy(passkeyOnly))
	p, v := w.open(held), w.withPasskey(w.maintainer)
	form := v.formOn(w.linkTo(p))
	refused := func(signature url.Values, cause string) {
		t.Helper()
		v.ask("/inbox/release", signature, http.StatusForbidden, cause)
	}
	v.ask("/inbox/release", url.Values{"answer": {"junk"}}, http.StatusBadRequest, "not a passkey's answer")
	refused(v.signatureOver(v.clientData("webauthn.get", "/inbox/passkeys/challenge", url.Values{})), "given for something else")
	refused(v.signatureOver([]byte(`{"type": "webauthn.get", "challenge": "made-up", "origin": "`+w.origin+`"}`)), "not one that this server gave")

	// The id of a confirmed passkey is no secret, but it cannot be given another key.
	impostor := w.withPasskey(w.colleague)
	own := v.key
	v.key = impostor.key
	refused(v.signature(form), "cannot be verified")
	v.ask("/inbox/passkeys", v.enrolment(), http.StatusConflict, "enrolled already")

	v.key, v.signatures = own, 0
	refused(v.signature(form), "may have been copied")
	w.drain()
	w.wantAlwaysHeld(p)
	wantText(t, w.mustOperate("log", "--action", "approve", "--pr", "1"), "refused", "cannot be verified", "may have been copied")
}

func TestOperatorManagesPasskeys(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t)
	wantText(t, w.mustOperate("passkey", "list"), "Nobody has enrolled")
	v := w.signedIn(w.maintainer)
	v.enrol()
	wantNoText(t, w.signedIn(w.maintainer).read("/inbox/passkeys", v.fingerprint), "Now tell the operator")
	wantText(t, w.mustOperate("passkey", "list", "--format", "jsonl"), `"fingerprint":"`+v.fingerprint, `"owner":"maintainer"`, `"state":"enrolled"`)
	refused := func(cause string, args ...string) {
		t.Helper()
		output, err := w.operate(args...)
		if wantText(t, output, cause); err == nil {
			t.Errorf("holdgate %s succeeded", args)
		}
	}
	refused("all 16 characters", "passkey", "confirm", v.fingerprint[:14])
	asSpoken := strings.Split(strings.ToLower(v.fingerprint), "-")
	for range 2 {
		wantText(t, w.mustOperate(append([]string{"passkey", "confirm"}, asSpoken...)...), v.fingerprint+" of maintainer is confirmed")
	}
	w.signedIn(w.colleague).ask("/inbox/passkeys/remove", url.Values{"fingerprint": {v.fingerprint}}, http.StatusNotFound, "no passkey with that")
	wantText(t, w.mustOperate("passkey", "remove", v.fingerprint), "is removed")
	refused("for good", "passkey", "confirm", v.fingerprint)
	v.ask("/inbox/passkeys", v.enrolment(), http.StatusConflict, "has been removed")
	if got := w.count("audit WHERE action = 'passkey'"); got != 3 {
		t.Errorf("the audit log has %d entries, want one each for enrolment, confirmation and removal", got)
	}

	for range 10 {
		v.enrol()
	}
	v.ask("/inbox/passkeys/challenge", url.Values{}, http.StatusConflict, "Remove one first")
	absent := w.file("absent.db")
	refused("absent.db", "passkey", "confirm", "--database", absent, v.fingerprint)
	if _, err := os.Stat(absent); err == nil {
		t.Error("a mistaken database was created")
	}
}
