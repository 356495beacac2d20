package e2e_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestCheckIsNamedAfterTheBase(t *testing.T) {
	t.Parallel()
	const scratch = "team/fix#7"
	type naming struct{ base, check string }
	forEach(t, map[string]naming{
		"default":   {mainBranch, "holdgate"},
		"protected": {"release/1.2", "holdgate (release/*)"},
		"other":     {scratch, "holdgate (team/fix#7)"},
	}, func(t *testing.T, c naming) {
		w := newWorld(t, policy(`branches: ["release/*"]`))
		w.repo.Push(w.maintainer, c.base, w.repo.Tip(mainBranch))
		w.branch("topic", c.base, held)
		p, opened := w.repo.Open(w.author, "topic", c.base)
		w.deliver(opened)
		w.deliver(w.repo.Press(w.maintainer, w.wantCheck(p.Head(), c.check, "action_required"), "approve"))
		w.wantCheck(p.Head(), c.check, "success")
		for _, run := range w.repo.CheckHistory(p.Head()) {
			// A pull request into an unprotected branch does not answer for the push.
			if run.Name != c.check && (run.Name != pushCheck || c.base != scratch) {
				t.Errorf("the commit also has a check %q", run.Name)
			}
		}
	})
}

func TestPassAgainstAScratchBranchDoesNotCountAgainstMain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.branch("scratch", mainBranch, held)
	p, sent := w.propose("topic", "scratch", clean)
	w.deliver(sent)
	w.wantCheck(p.Head(), "holdgate (scratch)", "success")
	w.deliver(p.Retarget(w.author, mainBranch))
	w.wantAlwaysHeld(p)
}

// The digest is the same for both bases, so only the target tells the approvals apart.
func TestApprovalBelongsToOneTarget(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.branch("scratch", mainBranch, clean)
	p, sent := w.propose("topic", "scratch", held)
	w.deliver(sent)
	old := w.wantCheck(p.Head(), "holdgate (scratch)", "action_required")
	w.deliver(w.repo.Press(w.maintainer, old, "approve"))
	w.wantCheck(p.Head(), "holdgate (scratch)", "success")

	lateReview := w.review(p, w.maintainer)
	w.deliver(p.Retarget(w.author, mainBranch))
	w.wantAlwaysHeld(p)
	w.deliver(lateReview, w.repo.Press(w.colleague, old, "approve"))
	w.wantAlwaysHeld(p)
	w.deliver(w.press(p, w.maintainer))
	w.wantSuccess(p)
}

func TestStackedPullRequestIsJudgedAgainstTheStacksBase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	below := w.open(held)
	above, sent := w.propose("above", "topic", clean)
	w.deliver(sent)
	w.deliver(above.StackOn(w.author, below))
	wantText(t, page(w.wantAlwaysHeld(above)), tasksPath)
}

func TestTwoPullRequestsOnOneHead(t *testing.T) {
	t.Parallel()
	// Each case opens a second pull request on a commit.
	forEach(t, map[string]func(w *world, commit string) *pull{
		"from a branch": func(w *world, commit string) *pull {
			pushed := w.repo.Push(w.author, "twin", commit)
			p, opened := w.repo.Open(w.author, "twin", mainBranch)
			w.deliver(append(pushed, opened...))
			return p
		},
		"from a fork": func(w *world, commit string) *pull { return w.openFromFork(w.reader, commit) },
	}, func(t *testing.T, openTwin func(*world, string) *pull) {
		w := newWorld(t)
		first := w.open(held)
		second := openTwin(w, first.Head())
		w.deliver(w.review(first, w.maintainer))
		w.wantAlwaysHeld(first)

		// The button is now that of the pull request that still waits.
		w.deliver(w.press(second, w.maintainer))
		w.wantSuccess(first)

		w.deliver(comment(second, w.maintainer, "/holdgate revoke"))
		w.wantHeld(first)
		w.deliver(second.Close(w.maintainer))
		w.wantSuccess(first)

		w.deliver(second.Reopen(w.maintainer))
		w.wantHeld(first)
		w.deliver(second.Push(w.author, clean))
		w.wantSuccess(first)
		w.wantAlwaysHeld(second)
	})
}

func TestOneHeadIntoTwoBases(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.branch("scratch", mainBranch, held)
	w.branch("topic", "scratch", clean)
	intoMain, first := w.repo.Open(w.author, "topic", mainBranch)
	intoScratch, second := w.repo.Open(w.author, "topic", "scratch")
	w.deliver(first, second)
	w.wantCheck(intoScratch.Head(), "holdgate (scratch)", "success")
	w.wantAlwaysHeld(intoMain)
}

// A comment names no base, and a review no stack.
func TestApprovalOvertakenByAChangeOfBase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	below := w.open(envrc)
	onTopic := func(branch string) (*pull, string) {
		p, sent := w.propose(branch, "topic", task("./"+branch+".sh"))
		w.deliver(sent)
		return p, w.command(w.wantCheck(p.Head(), "holdgate (topic)", "action_required"))
	}
	// moveToMain leaves the digest as it was.
	moveToMain := func(p *pull, branch string) deliveries {
		return append(p.ForcePush(w.author, w.repo.Tip(mainBranch), task("./"+branch+".sh")), p.Retarget(w.author, mainBranch)...)
	}

	p, command := onTopic("early")
	w.deliver(comment(p, w.maintainer, command), moveToMain(p, "early"))
	w.wantRefused(p, w.maintainer)
	w.deliver(comment(p, w.maintainer, command))
	w.wantSuccess(p)

	p, command = onTopic("late")
	approval := w.backdated(comment(p, w.maintainer, command))
	w.deliver(moveToMain(p, "late"), approval)
	w.wantRefused(p, w.maintainer)

	p, _ = onTopic("stacked")
	w.deliver(w.review(p, w.maintainer), p.StackOn(w.author, below))
	w.wantRefused(p, w.maintainer)
	w.deliver(w.review(p, w.maintainer))
	w.wantSuccess(p)
}

var creationTime = regexp.MustCompile(`"created_at":"[^"]*"`)

// backdated spares a test the wait for GitHub's clock, which counts whole seconds.
func (w *world) backdated(sent deliveries) deliveries {
	earlier := `"created_at":"` + time.Now().Add(-time.Hour).UTC().Format(time.RFC3339) + `"`
	sent[0].Body = creationTime.ReplaceAll(sent[0].Body, []byte(earlier))
	sent[0].Signature = githubtest.Sign(w.secret, sent[0].Body)
	return sent
}

// GitHub does not list a fork's pull request among a commit's, so the server must not forget it.
func TestForkThatReturnsDuringAJobKeepsItsSay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.approved("topic", held)
	pass := w.wantSuccess(p)
	fork := w.repo.Fork(w.reader)
	fork.Push(w.reader, "topic", p.Head())
	twin, opened := fork.Open(w.reader, "topic", mainBranch)
	w.deliver(opened)
	w.wantHeld(p)

	// The job that finds it gone writes a success. As it does, the fork comes back unannounced.
	twin.Push(w.reader, clean)
	w.github.OnRequest(func(r githubtest.Request) {
		if r.Operation == "checks/create" {
			fork.Push(w.reader, "topic", pass.HeadSHA)
		}
	})
	w.deliver(w.review(p, w.colleague))
	w.deliver(w.repo.Rerequest(w.author, pass))
	w.wantHeld(p)
}
