package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// givesSecret is a workflow that outsiders can start, with a secret.
var givesSecret = files{".github/workflows/release.yml": `on: pull_request_target
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - run: npm publish
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
`}

// heldIn opens a held pull request in a new repository, to which the writers can write.
func (w *inboxWorld) heldIn(name string, edit githubtest.Edit, writers ...user) (*githubtest.Repo, *pull) {
	w.t.Helper()
	repo := w.github.NewRepo("acme", name, license)
	for _, writer := range append(writers, w.author) {
		repo.Grant(writer, githubtest.Write)
	}
	pushed := repo.Push(w.author, "topic", repo.Commit(repo.Tip(mainBranch), edit))
	p, opened := repo.Open(w.author, "topic", mainBranch)
	w.deliver(append(pushed, opened...))
	return repo, p
}

func (w *inboxWorld) addressIn(repo int64, p *pull) string {
	return fmt.Sprintf("/inbox/hold/%d/%s?subject=pull/%d", repo, p.Head(), p.Number)
}

func TestPagesAreOffUntilSwitchedOn(t *testing.T) {
	t.Parallel()
	w := newStoppedInboxWorld(t, defaultEngine(), policy(passkeyOnly))
	secret := w.env[1]
	for cause, env := range map[string][]string{
		"HOLDGATE_CLIENT_SECRET": {"HOLDGATE_INBOX=" + w.root},
		"has no address":         {secret, "HOLDGATE_INBOX=on"},
		"need https":             {secret, "HOLDGATE_INBOX=on", "HOLDGATE_PUBLIC_URL=http://holdgate.example.invalid"},
		"not its IP address":     {secret, "HOLDGATE_INBOX=https://127.0.0.1"},
		"not an address":         {secret, "HOLDGATE_INBOX=enabled"},
	} {
		if w.env = env; w.tryStart() {
			t.Fatalf("the server started with %s", env)
		}
		wantText(t, w.log(), cause)
	}
	w.env = []string{secret}
	w.launch()
	for _, path := range []string{"/", "/inbox", "/inbox/signin"} {
		w.stranger().ask(path, nil, http.StatusNotFound)
	}
	wantText(t, page(w.wantHeld(w.open(held))), "once the operator has switched on")
}

func TestSessions(t *testing.T) {
	t.Parallel()
	forEach(t, engines, func(t *testing.T, e engine) {
		w := newStoppedInboxWorld(t, e, policy(passkeyOnly))
		w.launch()
		p, v := w.open(held), w.withPasskey(w.maintainer)
		w.stranger().ask(w.linkTo(p), nil, http.StatusUnauthorized, "Sign in with GitHub")
		root, err := url.Parse(w.root)
		check(t, err)
		cookies := v.client.Jar.Cookies(root)
		wantNoText(t, w.contents()+w.log(), githubtest.UserTokenPrefix, githubtest.ClientSecret, cookies[0].Value)

		// A session and its challenge go on with another server.
		signature := v.signature(v.formOn(w.linkTo(p)))
		if e == postgres {
			replica := newServer(w.database, w.githubURL, w.secret)
			replica.env = w.env
			replica.start()
			w.upstream.Store(replica)
		} else {
			w.restart()
		}
		v.submit(signature, counts)
		w.wantSuccess(p)

		v.ask("/inbox/signout", url.Values{}, http.StatusUnauthorized, "Sign in with GitHub")
		v.client.Jar.SetCookies(root, cookies)
		v.ask("/inbox", nil, http.StatusUnauthorized)

		v = w.signedIn(w.maintainer)
		w.change("UPDATE sessions SET ends_at = ends_at - 12 * 3600 * 1000")
		v.ask("/inbox", nil, http.StatusUnauthorized)
		v.ask("/inbox/passkeys/challenge", url.Values{}, http.StatusUnauthorized, "session has ended")
	})
}

func TestSigningIn(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t)
	v, maintainer := w.stranger(), url.Values{"login": {"maintainer"}}
	v.ask(v.atGitHub(""), url.Values{"cancel": {"yes"}}, http.StatusForbidden, "did not authorise")
	v.ask(v.atGitHub(""), url.Values{"login": {"passer-by"}}, http.StatusForbidden, "access to no repository")
	v.ask(w.stranger().atGitHub(""), maintainer, http.StatusForbidden, "not begun in this browser")

	// A code that was given to another browser is of no use with this one's state.
	_, stolen := w.stranger().ask(w.stranger().atGitHub(""), maintainer, http.StatusForbidden)
	begun, err := url.Parse(v.atGitHub(""))
	check(t, err)
	v.ask("/inbox/callback?code="+stolen.Query().Get("code")+"&state="+begun.Query().Get("state"), nil, http.StatusForbidden, "code has expired or has been used")

	for next, want := range map[string]string{
		"/inbox/history?self=on": "/inbox/history?self=on", "//example.invalid": "/inbox", "https://example.invalid/inbox": "/inbox", `/inbox/../\example.invalid`: "/inbox",
	} {
		if _, got := v.ask(v.atGitHub(next), maintainer, http.StatusOK); got.String() != w.root+want {
			t.Errorf("signing in for %s led to %s, want %s", next, got, want)
		}
	}

	w.env = append(w.env, "HOLDGATE_CLIENT_SECRET=mistyped")
	w.restart()
	v.ask(v.atGitHub(""), maintainer, http.StatusForbidden, "HOLDGATE_CLIENT_SECRET")
}

func TestInboxListsTheWorstAndOldestFirst(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t, policy(`approval: {by: ["@acme/security"]}`))
	w.github.Join("acme/security", w.maintainer, githubtest.Active)
	w.open(files{"AGENTS.md": "Be brief.\n"})
	older, _ := w.heldIn("older", files{"AGENTS.md": "Be kind.\n"}, w.maintainer, w.colleague)
	w.heldIn("newer", files{"AGENTS.md": "Be quick.\n"}, w.maintainer, w.colleague)
	w.heldIn("worst", givesSecret, w.maintainer, w.colleague)
	wantListed := func(v *visitor, query string, want ...string) {
		t.Helper()
		var got []string
		for _, row := range regexp.MustCompile(`<small>acme/(\w+)`).FindAllStringSubmatch(v.read("/inbox"+query), -1) {
			got = append(got, row[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q lists %s, want %s", query, got, want)
		}
	}
	member, other := w.signedIn(w.maintainer), w.signedIn(w.colleague)
	member.read("/inbox", "4 waiting", "NPM_TOKEN", "pull request #1", "by author", "For @acme/security to approve", "For anyone to approve")
	wantListed(member, "?mine=on", "worst", "widgets", "older", "newer")
	wantListed(other, "?mine=on", "worst", "older", "newer")
	wantListed(other, "?severity=critical", "worst")
	wantListed(other, "?severity=CRITICAL", "worst")
	wantSelected(t, other, "/inbox?severity=CRITICAL", "critical")
	wantListed(other, fmt.Sprint("?page=9&repo=", older.ID), "older")
	other.read(fmt.Sprint("/inbox?severity=critical&repo=", older.ID), "No hold matches")
	other.ask("/inbox?severity=grave", nil, http.StatusBadRequest, "is no severity")

	earlier := len(w.github.Requests())
	wantListed(member, "?mine=on", "worst", "widgets", "older", "newer")
	member.read("/inbox/history")
	if calls := w.github.Requests()[earlier:]; len(calls) > 0 {
		t.Errorf("a reload made the calls %v", calls)
	}
}

// wantSelected wants the options that the lists of a page's form have chosen.
func wantSelected(t *testing.T, v *visitor, address string, want ...string) {
	t.Helper()
	var got []string
	for _, option := range regexp.MustCompile(` selected>(\w+)`).FindAllStringSubmatch(v.read(address), -1) {
		got = append(got, option[1])
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s selects %s, want %s", address, got, want)
	}
}

func TestHiddenRepositoryIsLikeAnAbsentOne(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t)
	hidden, p := w.heldIn("classified", givesSecret)
	hidden.Grant(w.maintainer, githubtest.Triage)
	wantHidden := func() {
		t.Helper()
		v := w.signedIn(w.maintainer)
		wantNoText(t, v.read("/inbox", "Nothing waits")+v.read("/inbox/history"), "pull request #", "NPM_TOKEN", fmt.Sprint(hidden.ID))
		answers := func(repo int64) (all []string) {
			for _, address := range []string{w.addressIn(repo, p), fmt.Sprint("/inbox?repo=", repo), fmt.Sprint("/inbox/history?repo=", repo)} {
				text, _ := v.ask(address, nil, http.StatusNotFound)
				all = append(all, text)
			}
			text, _ := v.ask("/inbox/release/challenge", url.Values{"repo": {fmt.Sprint(repo)}, "subject": {"pull/1"}}, http.StatusNotFound)
			return append(all, text)
		}
		if got, want := answers(hidden.ID), answers(7); !slices.Equal(got, want) {
			t.Errorf("a hidden repository gives\n%s\nand an absent one\n%s", got, want)
		}
	}
	wantHidden()
	w.signedIn(w.author).read(w.addressIn(hidden.ID, p), "NPM_TOKEN")

	// Unheard by the server, its name passes to a repository of the visitor's.
	renamed := hidden.Rename(w.author, "moved")
	namesake := w.github.NewRepo("acme", "classified", license)
	namesake.Grant(w.maintainer, githubtest.Admin)
	w.env = append(w.env, "HOLDGATE_CLIENT_ID="+githubtest.ClientID)
	w.restart()
	wantHidden()

	w.deliver(renamed)
	w.github.Fail(githubtest.Fault{Operation: "repos/get-collaborator-permission-level", Status: http.StatusBadGateway})
	wantHidden()
	w.signedIn(w.author).read("/inbox", "may be incomplete")
}

func TestHistoryPageFiltersTheAuditLog(t *testing.T) {
	t.Parallel()
	w := newInboxWorld(t)
	v := w.signedIn(w.colleague)
	v.read("/inbox/history", "Nothing has happened yet")
	own := w.open(givesSecret)
	w.deliver(w.press(own, w.author))
	w.approved("tasks", held)
	today := time.Now().UTC()
	for query, want := range map[string][]string{
		"":                                    {"maintainer", "author"},
		"gain=secret":                         {"author"},
		"gain=SECRET&severity=CRITICAL":       {"author"},
		"self=on":                             {"author"},
		"severity=critical&path=.github/**":   {"author"},
		"person=@Maintainer&action=approve":   {"maintainer"},
		"path=.vscode":                        {"maintainer"},
		"until=" + today.Format("2006-01-02"): {"maintainer", "author"},
		"since=" + today.AddDate(0, 0, 2).Format("2006-01-02"): nil,
	} {
		var got []string
		for _, approval := range regexp.MustCompile(`approved</b> by (\w+)`).FindAllStringSubmatch(v.read("/inbox/history?"+query, "Holds by week", "Median wait"), -1) {
			got = append(got, approval[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q shows the approvals of %s, want %s", query, got, want)
		}
	}
	wantSelected(t, v, "/inbox/history?action=Approve&severity=CRITICAL&gain=SECRET", "approve", "critical", "secret")
	for query, cause := range map[string]string{
		"since=yesterday": "no date", "gain=x": "no kind of gain", "path=%5B": "path", "person=%00": "not text",
		"person=%C3&path=%A9": "not text", // two halves of one character
	} {
		v.ask("/inbox/history?"+query, nil, http.StatusBadRequest, cause)
	}
}
