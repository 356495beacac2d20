package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/holdgate/holdgate/fixtures/browsertest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// A browser is one person's, with a virtual security key.
type browser struct {
	*browsertest.Browser
	w           *inboxWorld
	device      webauthn.AuthenticatorID
	fingerprint string
}

func (w *inboxWorld) browser(t *testing.T) *browser {
	t.Helper()
	b := &browser{Browser: browsertest.Start(t), w: w}
	b.Load(http.StatusUnauthorized, chromedp.Navigate(w.root+"/"))
	browsertest.Call(b.Browser, webauthn.Enable, webauthn.EnableParams{})
	b.device = browsertest.Call(b.Browser, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{Options: &webauthn.VirtualAuthenticatorOptions{
		Protocol: "ctap2", Transport: "usb", HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
	}}).AuthenticatorID
	return b
}

// signIn starts from the page that asks for it.
func (b *browser) signIn(who user) {
	b.w.t.Helper()
	b.Load(http.StatusOK, chromedp.Click("#signin"))
	b.Load(http.StatusOK, chromedp.SetValue("#login", who.Login), chromedp.Click("#authorize"))
}

func (b *browser) open(address string) {
	b.w.t.Helper()
	b.Load(http.StatusOK, chromedp.Navigate(address))
}

func (b *browser) enrol(label string) {
	b.w.t.Helper()
	b.open(b.w.root + "/inbox/passkeys")
	b.Load(http.StatusOK, chromedp.SetValue("#label", label), chromedp.Click("#enrol"))
	b.fingerprint = b.Evaluate(`document.getElementById("fingerprint").textContent`)
}

// pressOn tabs to the first link or button with some text, and presses Enter.
func (b *browser) pressOn(text string) {
	b.w.t.Helper()
	const mostStops = 40
	for range mostStops {
		if b.Do(chromedp.KeyEvent(kb.Tab)); strings.Contains(b.Evaluate(`document.activeElement.matches("a, button") ? document.activeElement.innerText : ""`), text) {
			b.Load(http.StatusOK, chromedp.KeyEvent(kb.Enter))
			return
		}
	}
	b.w.t.Fatalf("the keyboard does not reach %q in:\n%s", text, b.Text())
}

// challenge returns the options that the server gives for the hold on the page.
func (b *browser) challenge() string {
	b.w.t.Helper()
	return b.Evaluate(`fetch(sign.action + "/challenge", {method: "POST", body: new URLSearchParams(new FormData(sign))}).then(reply => reply.text())`)
}

// sign has whichever passkey is on the device answer a challenge.
func (b *browser) sign(options string) string {
	b.w.t.Helper()
	return b.Evaluate(`navigator.credentials.get({publicKey: PublicKeyCredential.parseRequestOptionsFromJSON({...` + options + `, allowCredentials: []})}).then(JSON.stringify)`)
}

// post sends an answer from the page that is open, and wants a status and a text.
func (b *browser) post(answer string, status int64, text string) {
	b.w.t.Helper()
	b.Load(status, chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{
		const form = Object.assign(document.createElement("form"), {method: "post", action: %q});
		form.append(Object.assign(document.createElement("input"), {name: "answer", value: %q}));
		document.body.appendChild(form).submit();
	}`, b.w.root+"/inbox/release", answer)))
	wantText(b.w.t, b.Text(), text)
}

// wantTrouble presses the button, and wants the page to stay and say why.
func (b *browser) wantTrouble(cause string) {
	b.w.t.Helper()
	b.Do(chromedp.Click("#approve"), chromedp.WaitVisible("#trouble"))
	wantText(b.w.t, b.Text(), cause)
}

// The sole maintainer's agent has opened a pull request. All but the enrolment is done by the keyboard alone.
func TestInboxInABrowser(t *testing.T) {
	w := newInboxWorld(t, policy(passkeyOnly+keepRuns), files{"package.json": `{"scripts": {"prepare": "sh scripts/setup.sh"}}`, "scripts/setup.sh": "echo ready\n"})
	b := w.browser(t)
	b.Look("sign-in")
	b.signIn(w.author)
	wantText(t, b.Text(), "Nothing waits for you")
	b.Look("inbox-empty")
	b.pressOn("History")
	b.Look("history-empty")
	b.pressOn("Passkeys")
	b.Look("passkeys-empty")
	b.enrol("Blue key")
	b.Look("passkeys")

	p := w.open(givesSecret, files{"scripts/setup.sh": "echo ready\n./tools/sync --all\n"})
	d := w.deploy("pull_request", "topic", p.Head())
	b.pressOn("Inbox")
	b.Look("inbox-one")
	b.pressOn("topic")
	wantText(t, b.Text(), "NPM_TOKEN", "+ ./tools/sync --all", "package.json", "A deploy to production waits", "no passkey that the operator has confirmed")
	w.mustOperate("passkey", "confirm", b.fingerprint)

	// The check's link leads through signing in to the same page.
	b.Load(http.StatusUnauthorized, chromedp.Click("#signout"))
	b.Load(http.StatusUnauthorized, chromedp.Navigate(w.linkTo(p)))
	b.signIn(w.author)
	b.Look("hold")
	w.wantWaiting(d)
	b.pressOn("Approve with my passkey")
	wantText(t, b.Text(), counts, "does not wait now", "passkey "+b.fingerprint)
	b.Look("released")
	w.drain()
	w.wantSuccess(p)
	w.wantDeploys(githubtest.Admitted, d)

	b.pressOn("History")
	wantText(t, b.Text(), "approved by author (passkey)", "own change", "Holds by week")
	b.Look("history")
	b.pressOn("Passkeys")
	b.Do(chromedp.Click("details > summary"))
	b.pressOn("Remove it for good")
	wantText(t, w.mustOperate("log", "--action", "passkey"), "removed", "by its owner")
}

// The README's picture is this test's.
func TestFilteringInABrowser(t *testing.T) {
	w := newInboxWorld(t, policy(`approval: {by: ["@acme/security"]}`+"\n"+keepRuns), ci("npm test", ""))
	for branch, change := range map[string]struct {
		title string
		edit  files
	}{
		"publish": {"Publish from CI", ci("npm publish", "    env: {TOKEN: '${{ secrets.NPM_TOKEN }}'}\n")},
		"tests":   {"Run the tests in parallel", ci("npm test -- --parallel", "")},
	} {
		p, sent := w.propose(branch, mainBranch, change.edit)
		p.SetTitle(change.title)
		w.deliver(sent)
	}
	w.deploy("pull_request", "publish", w.repo.Tip("publish"))
	for name, change := range map[string]struct {
		title string
		edit  files
	}{"storefront": {"Make onboarding easier", held}, "handbook": {"Ask agents for shorter answers", files{"AGENTS.md": "Be brief.\n"}}} {
		p, sent := w.beside(name, license).propose("topic", mainBranch, change.edit)
		p.SetTitle(change.title)
		w.deliver(sent)
	}
	w.change("UPDATE holds SET since = since - (SELECT MAX(seq) FROM runs WHERE runs.head = holds.head) * 47 * 60 * 1000")
	b := w.browser(t)
	b.signIn(w.maintainer)
	b.Look("inbox")
	b.Load(http.StatusOK, chromedp.Click(`[name="mine"]`), chromedp.SetValue(`[name="severity"]`, "high"), chromedp.Click("#filter"))
	wantText(t, b.Text(), "4 waiting", "Make onboarding easier", "1–1 of 1")
}

func TestRefusalsInABrowser(t *testing.T) {
	w := newInboxWorld(t, policy(passkeyOnly))
	p, owner, other := w.open(held), w.browser(t), w.browser(t)
	for b, who := range map[*browser]user{owner: w.maintainer, other: w.colleague} {
		b.signIn(who)
		b.enrol("Key")
	}
	w.mustOperate("passkey", "confirm", owner.fingerprint)
	challenge := func() string {
		owner.open(w.linkTo(p))
		return owner.challenge()
	}

	other.post(other.sign(challenge()), http.StatusForbidden, "given to another session")
	other.Look("refusal")
	other.post(owner.sign(challenge()), http.StatusForbidden, "given to another session")
	owner.post(other.sign(challenge()), http.StatusForbidden, "not yours")

	stale := owner.sign(challenge())
	w.change("UPDATE challenges SET ends_at = ends_at - 5 * 60 * 1000")
	owner.post(stale, http.StatusForbidden, "has expired")

	// The colleague's page offers no button, so they borrow the form.
	form := owner.w.withPasskey(w.author).formOn(w.linkTo(p))
	options := other.Evaluate(fmt.Sprintf(`fetch(%q, {method: "POST", body: new URLSearchParams(%q)}).then(reply => reply.text())`, w.root+"/inbox/release/challenge", form.Encode()))
	other.post(other.sign(options), http.StatusForbidden, "has not confirmed its fingerprint")

	// Another port is another origin, though it shares the cookie and the passkey.
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>Elsewhere") }))
	t.Cleanup(elsewhere.Close)
	options = challenge()
	owner.open(strings.Replace(elsewhere.URL, "127.0.0.1", "localhost", 1))
	foreign := owner.sign(options)
	owner.post(foreign, http.StatusForbidden, "request came from another origin")
	owner.post(foreign, http.StatusForbidden, "passkey was used at another origin")

	options = challenge()
	browsertest.Call(owner.Browser, webauthn.SetResponseOverrideBits, webauthn.SetResponseOverrideBitsParams{AuthenticatorID: owner.device, IsBadUV: new(true)})
	owner.post(owner.sign(options), http.StatusForbidden, "User verification required")
	browsertest.Call(owner.Browser, webauthn.SetResponseOverrideBits, webauthn.SetResponseOverrideBitsParams{AuthenticatorID: owner.device})

	outdated := owner.sign(challenge())
	w.wantNeverPassed(p)
	w.deliver(p.Push(w.author, task("./other.sh")))
	owner.wantTrouble("differ from those on this page")
	owner.post(outdated, http.StatusOK, "used for other changes than those held now")
	w.drain()
	w.wantAlwaysHeld(p)

	good := owner.sign(challenge())
	owner.post(good, http.StatusOK, counts)
	w.deliver(comment(p, w.colleague, "/holdgate revoke"))
	owner.post(good, http.StatusForbidden, "used already")

	last := owner.sign(challenge())
	w.mustOperate("passkey", "remove", owner.fingerprint)
	owner.wantTrouble("it has been removed")
	owner.post(last, http.StatusForbidden, "has been removed")
	w.drain()
	w.wantHeld(p)
}

func TestTextFromAPullRequestStaysTextInABrowser(t *testing.T) {
	const markup = `"'></title></pre><img id=planted src=//example.invalid/x><script>document.title="ran"</script>`
	long := strings.Repeat("very-long-name", 7)
	w := newInboxWorld(t, policy(passkeyOnly))
	w.deliver(w.repo.Rename(w.maintainer, long))
	login := w.github.User(strings.Repeat("w", 39))
	w.repo.Grant(login, githubtest.Write)
	w.branch(long+"<i>", mainBranch, task(markup+long), files{strings.Repeat(long, 2) + "/<img id=planted src=x>\u202e/.envrc": markup + "\n"})
	p, opened := w.repo.Open(login, long+"<i>", mainBranch)
	p.SetTitle(markup + long)
	w.deliver(opened, comment(p, login, "/holdgate reject "+markup+long))
	b := w.browser(t)
	b.signIn(login)
	b.enrol(markup)
	w.mustOperate("passkey", "confirm", b.fingerprint)
	for name, address := range map[string]string{
		"inbox": w.root + "/inbox", "hold": w.linkTo(p), "history": w.root + "/inbox/history?path=**", "passkeys": w.root + "/inbox/passkeys",
	} {
		b.open(address)
		wantText(t, b.Text(), markup[:40])
		if got := b.Evaluate(`"" + document.querySelectorAll("#planted, i, script:not(form > script)").length`); got != "0" {
			t.Errorf("%s has %s planted elements", name, got)
		}
		b.Look(name + "-long")
	}
	// Even a script that did get in would not run.
	if got := b.Evaluate(`document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 'ran'"})); document.title`); got == "ran" {
		t.Error("the content security policy lets a stray script run")
	}
}
