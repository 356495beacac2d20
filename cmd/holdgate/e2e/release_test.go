package e2e_test

import (
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestRelease(t *testing.T) {
	t.Parallel()
	forEach(t, methods, func(t *testing.T, release method) {
		w := newWorld(t)
		p := w.open(held)
		w.deliver(release(w, p, w.maintainer))
		wantText(t, page(w.wantSuccess(p)), w.maintainer.Login)
	})
}

// GitHub's editor ends lines with CRLF.
func TestCommandAmongOtherLines(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	w.deliver(comment(p, w.maintainer, "I have read the script.\r\n\r\n"+w.command(w.wantHeld(p))+"\r\n"))
	w.wantSuccess(p)
}

func TestAuthorReleasesByButtonAlone(t *testing.T) {
	t.Parallel()
	forEach(t, tokenMethods, func(t *testing.T, attempt method) {
		w := newWorld(t)
		w.branch("topic", mainBranch, held)
		p, opened := w.repo.Open(w.colleague, "topic", mainBranch) // and pushes nothing
		w.deliver(opened)
		w.deliver(attempt(w, p, w.colleague))
		w.wantRefused(p, w.colleague)
		w.deliver(w.press(p, w.colleague))
		w.wantSuccess(p)
	})
}

func TestPusherReleasesByButtonAlone(t *testing.T) {
	t.Parallel()
	// Each case returns a held pull request to which the colleague has pushed.
	forEach(t, map[string]func(*world) *pull{
		"known from the activity log": func(w *world) *pull {
			w.repo.Push(w.colleague, "topic", w.repo.Commit(w.repo.Tip(mainBranch), held))
			w.branch("topic", "topic", clean)
			p, opened := w.repo.Open(w.author, "topic", mainBranch)
			w.deliver(opened)
			return p
		},
		"known from an event": func(w *world) *pull {
			p := w.openFromFork(w.reader, w.repo.Commit(w.repo.Tip(mainBranch), held))
			w.deliver(p.Push(w.colleague, clean))
			return p
		},
	}, func(t *testing.T, open func(*world) *pull) {
		forEach(t, tokenMethods, func(t *testing.T, attempt method) {
			w := newWorld(t)
			p := open(w)
			w.deliver(attempt(w, p, w.colleague))
			w.wantRefused(p, w.colleague)
			w.deliver(w.press(p, w.colleague))
			w.wantSuccess(p)
		})
	})
}

func TestOnlyHumansWithWriteAccessRelease(t *testing.T) {
	t.Parallel()
	forEach(t, methods, func(t *testing.T, attempt method) {
		w := newWorld(t)
		bot, copilot, triager := w.github.Bot("agent[bot]"), w.github.Bot("Copilot"), w.github.User("triager")
		w.repo.Grant(bot, githubtest.Admin)
		w.repo.Grant(copilot, githubtest.Write)
		w.repo.Grant(triager, githubtest.Triage)
		p := w.open(held)
		for _, who := range []user{bot, copilot, triager, w.reader} {
			w.deliver(attempt(w, p, who))
			w.wantRefused(p, who)
		}
	})
}

func TestAccessIsCheckedAtEachAttempt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	w.deliver(w.press(p, w.maintainer))
	w.wantSuccess(p)
	w.deliver(p.Push(w.author, task("./other.sh")))
	w.repo.Grant(w.maintainer, githubtest.Read)
	w.deliver(w.press(p, w.maintainer))
	w.wantRefused(p, w.maintainer)
}

func TestRefusalIsFinal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	attempt := w.approveByComment(p, w.reader)
	w.deliver(attempt)
	w.repo.Grant(w.reader, githubtest.Write)
	w.deliver(replay(attempt), w.repo.Rerequest(w.author, w.wantHeld(p)))
	w.wantRefused(p, w.reader)
}

func TestCommentThroughAnAppIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held)
	w.deliver(w.approveByComment(p, w.maintainer.Via("coding-agent")))
	w.wantRefused(p, w.maintainer)
}

func TestStaleApprovalReleasesNothing(t *testing.T) {
	t.Parallel()
	type attempt func(w *world, p *pull, old githubtest.CheckRun) deliveries
	forEach(t, map[string]attempt{
		"button": func(w *world, _ *pull, old githubtest.CheckRun) deliveries {
			return w.repo.Press(w.maintainer, old, "approve")
		},
		"review": func(w *world, p *pull, old githubtest.CheckRun) deliveries {
			_, sent := p.Review(w.maintainer, githubtest.Approved, old.HeadSHA)
			return sent
		},
		"comment": func(w *world, p *pull, old githubtest.CheckRun) deliveries {
			return comment(p, w.maintainer, w.command(old))
		},
	}, func(t *testing.T, approveOld attempt) {
		w := newWorld(t)
		p := w.open(held)
		old := w.wantHeld(p)
		w.deliver(p.Push(w.author, task("./other.sh")))
		w.deliver(approveOld(w, p, old))
		w.wantRefused(p, w.maintainer)
	})
}

// The approval is made first and arrives last. By then GitHub lists the review as one of the new head.
func TestApprovalOvertakenByAPush(t *testing.T) {
	t.Parallel()
	forEach(t, methods, func(t *testing.T, release method) {
		w := newWorld(t)
		p := w.open(held)
		approval := release(w, p, w.maintainer)
		pushed := p.ForcePush(w.author, w.repo.Tip(mainBranch), task("./other.sh"))
		w.deliver(approval, pushed)
		w.wantAlwaysHeld(p)
	})
}

func TestWhatIsNoApproval(t *testing.T) {
	t.Parallel()
	review := func(state githubtest.ReviewState) func(*world, *pull, githubtest.CheckRun) deliveries {
		return func(w *world, p *pull, _ githubtest.CheckRun) deliveries {
			_, sent := p.Review(w.maintainer, state, p.Head())
			return sent
		}
	}
	say := func(text string) func(*world, *pull, githubtest.CheckRun) deliveries {
		return func(w *world, p *pull, run githubtest.CheckRun) deliveries {
			return comment(p, w.maintainer, strings.ReplaceAll(text, "COMMAND", w.command(run)))
		}
	}
	w := newWorld(t)
	p := w.open(held)
	for name, act := range map[string]func(*world, *pull, githubtest.CheckRun) deliveries{
		"review that comments":         review(githubtest.Commented),
		"review that requests changes": review(githubtest.ChangesRequested),
		"command without a digest":     say("/holdgate approve"),
		"command inside a sentence":    say("Nobody should post COMMAND yet."),
		"quoted command":               say("> COMMAND\n\nWhat does this do?"),
		"edited comment": func(w *world, p *pull, run githubtest.CheckRun) deliveries {
			c, created := p.Comment(w.maintainer, "Looking.")
			return append(created, c.Edit(w.author, w.command(run))...)
		},
		"comment edited by its writer": func(w *world, p *pull, run githubtest.CheckRun) deliveries {
			c, _ := p.Comment(w.maintainer, "Looking.")
			return c.Edit(w.maintainer, w.command(run))
		},
		"re-run": func(w *world, _ *pull, run githubtest.CheckRun) deliveries {
			return w.repo.Rerequest(w.maintainer, run)
		},
		"re-run of the suite": func(w *world, p *pull, _ githubtest.CheckRun) deliveries {
			return w.repo.RerequestSuite(w.maintainer, p.Head())
		},
	} {
		t.Log(name)
		w.deliver(act(w, p, w.wantHeld(p)))
		w.wantAlwaysHeld(p)
	}
}
