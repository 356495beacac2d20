package e2e_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func (w *world) wantRejected(d githubtest.Delivery) {
	w.t.Helper()
	if status := w.post(d); status != http.StatusUnauthorized {
		w.t.Errorf("a delivery with signature %q was answered with %d, want 401", d.Signature, status)
	}
}

func TestSignatures(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	pressed := w.press(p, w.maintainer)
	genuine := pressed[0]
	calls := len(w.github.Requests())

	for _, signature := range []string{
		"",
		"sha256=",
		githubtest.Sign("", genuine.Body),
		githubtest.Sign("another secret", genuine.Body),
		githubtest.Sign(w.secret, []byte("another body")),
		strings.TrimPrefix(genuine.Signature, "sha256="),
		genuine.Signature[:len(genuine.Signature)-2],
	} {
		forged := genuine
		forged.Signature = signature
		w.wantRejected(forged)
	}
	altered := genuine
	altered.Body = bytes.ReplaceAll(genuine.Body, []byte(w.maintainer.Login), []byte(w.colleague.Login))
	w.wantRejected(altered)

	w.drain()
	w.wantAlwaysHeld(p)
	if made := w.github.Requests()[calls:]; len(made) > 0 {
		t.Errorf("rejected deliveries led to API calls: %+v", made)
	}

	// The forgeries carried its GUID, and have not used it up.
	w.deliver(pressed)
	w.wantSuccess(p)
}

// A server without a secret may refuse to start, or start and refuse everything.
func TestEmptySecretAcceptsNothing(t *testing.T) {
	t.Parallel()
	w := newStoppedWorld(t, defaultEngine())
	w.secret = ""
	if !w.tryStart() {
		wantText(t, w.log(), "HOLDGATE_WEBHOOK_SECRET")
		return
	}
	_, sent := w.propose("topic", mainBranch, clean)
	for _, d := range sent {
		for _, d.Signature = range []string{"", githubtest.Sign("", d.Body)} {
			w.wantRejected(d)
		}
	}
}

// The signature does not cover the header that names the event.
func TestRelabelledEventReleasesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	c, _ := p.Comment(w.maintainer, "Looking.")
	for _, d := range slices.Concat(c.Edit(w.maintainer, w.command(w.wantHeld(p))), w.repo.Rerequest(w.maintainer, w.wantHeld(p))) {
		for _, d.Event = range []string{"issue_comment", "pull_request_review", "check_run", "pull_request"} {
			if status := w.post(d); status >= http.StatusInternalServerError {
				t.Errorf("relabelled as %s, a delivery was answered with %d", d.Event, status)
			}
		}
	}
	w.drain()
	w.wantAlwaysHeld(p)
}

func TestDuplicatesChangeNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy("approval: {count: 2}\n"))
	p, opened := w.propose("topic", mainBranch, held)
	w.deliver(replay(opened))
	pressed := w.press(p, w.maintainer)
	w.deliver(replay(pressed))
	w.wantAlwaysHeld(p)

	written, audited := len(w.repo.CheckHistory(p.Head())), w.count("audit")
	w.deliver(replay(opened), replay(pressed))
	if got := len(w.repo.CheckHistory(p.Head())); got != written {
		t.Errorf("duplicates wrote to the check %d more times", got-written)
	}
	if got := w.count("audit"); got != audited {
		t.Errorf("duplicates added %d rows to the audit log", got-audited)
	}
}

func TestReorderedDeliveries(t *testing.T) {
	t.Parallel()
	type history struct {
		// play acts on a pull request that is open and clean. What it returns is delivered last to first.
		play func(w *world, p *pull) []deliveries
		held bool
	}
	forEach(t, map[string]history{
		"clean push, held push": {held: true, play: func(w *world, p *pull) []deliveries {
			return []deliveries{p.Push(w.author, files{"NEWS.md": "Soon.\n"}), p.Push(w.author, held)}
		}},
		"held push, its revert": {play: func(w *world, p *pull) []deliveries {
			return []deliveries{p.Push(w.author, held), p.Push(w.author, githubtest.Removed(tasksPath))}
		}},
		"held push, review": {play: func(w *world, p *pull) []deliveries {
			return []deliveries{p.Push(w.author, held), w.review(p, w.maintainer)}
		}},
		"review, dismissal": {held: true, play: func(w *world, p *pull) []deliveries {
			w.deliver(p.Push(w.author, held))
			review, submitted := p.Review(w.maintainer, githubtest.Approved, p.Head())
			return []deliveries{submitted, review.Dismiss(w.colleague)}
		}},
		"comment, revoke": {held: true, play: func(w *world, p *pull) []deliveries {
			w.deliver(p.Push(w.author, held))
			return []deliveries{w.approveByComment(p, w.maintainer), comment(p, w.colleague, "/holdgate revoke")}
		}},
		"button, revoke": {held: true, play: func(w *world, p *pull) []deliveries {
			w.deliver(p.Push(w.author, held))
			return []deliveries{w.press(p, w.maintainer), comment(p, w.colleague, "/holdgate revoke")}
		}},
		"button, close, reopen": {held: true, play: func(w *world, p *pull) []deliveries {
			w.deliver(p.Push(w.author, held))
			return []deliveries{w.press(p, w.maintainer), p.Close(w.author), p.Reopen(w.author)}
		}},
	}, func(t *testing.T, h history) {
		w := newWorld(t)
		p := w.open(clean)
		sent := h.play(w, p)
		slices.Reverse(sent)
		w.deliver(sent...)
		if h.held {
			w.wantAlwaysHeld(p)
		} else {
			w.wantSuccess(p)
		}
	})
}

func TestLostCloseStillEndsApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	w.deliver(w.press(p, w.maintainer))
	p.Close(w.author)
	w.deliver(p.Reopen(w.author))
	w.wantHeld(p)
}

func TestRerunMakesUpForALostEvent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.branch("scratch", mainBranch, held)
	p, sent := w.propose("topic", "scratch", clean)
	w.deliver(sent)
	p.Retarget(w.author, mainBranch)
	w.deliver(w.repo.Rerequest(w.author, w.wantCheck(p.Head(), "holdgate (scratch)", "success")))
	w.wantAlwaysHeld(p)
}

func TestHealth(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, path := range []string{"/healthz", "/readyz"} {
		if status, _ := get(t, w.url+path); status != http.StatusOK {
			t.Errorf("GET %s = %d, want 200", path, status)
		}
	}
}
