package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

const approveButton = "approve"

var approveCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/holdgate approve [0-9a-f]{32}`) })

// approver is mostly someone whose approval counts. Otherwise it is one who had a hand in the branch, or a stranger.
func (w *world) approver(b *branch) person {
	switch {
	case w.chance(70):
		return oneOf(w, w.maintainers...)
	case b == nil || w.chance(40):
		return oneOf(w, w.strangers...)
	case b.pull != nil && w.chance(50):
		return b.pull.author
	}
	if by := oneOf(w, b.pushes...).by; by.ID != 0 {
		return by
	}
	return w.author
}

// heldCheck returns a check that holds and fits: mostly one that is on show, sometimes any there has been.
func (w *world) heldCheck(fits func(*check) bool) (*check, bool) {
	stale := w.chance(25)
	return pick(w, w.checks, func(c *check) bool {
		latest, _ := w.repo.Check(c.HeadSHA, c.Name)
		current := latest.ID == c.ID && (c.branch == nil || c.branch.tip == c.commit) && (c.group == nil || slices.Contains(w.queue, c.group))
		return c.Conclusion == "action_required" && (stale || current) && fits(c)
	})
}

func (w *world) press() bool { return w.pressOn(func(*check) bool { return true }) }

func (w *world) pressOn(fits func(*check) bool) bool {
	c, ok := w.heldCheck(func(c *check) bool { return c.Offers(approveButton) && fits(c) })
	if !ok {
		return false
	}
	a := &approval{by: w.approver(c.branch), method: policy.MethodButton, check: c}
	a.news = w.did(w.repo.Press(a.by.User, c.CheckRun, approveButton), webhook.EventCheckRun, "%v presses Approve on %v", a.by, c)
	w.attemptedOn(c, a)
	return true
}

// usePasskey signs the challenge that was given when a check appeared, and hands that to the gate as the server's page does.
func (w *world) usePasskey() bool {
	c, ok := w.heldCheck(func(*check) bool { return w.setting.passkeys && w.life.Err() == nil })
	if !ok {
		return false
	}
	a := &approval{by: w.approver(c.branch), method: policy.MethodPasskey, check: c}
	a.news = w.did(nil, "", "%v signs with a passkey for %v", a.by, c)
	act := gate.PasskeyAct(fmt.Sprint("challenge-", a.made), gate.Person{ID: a.by.ID, Login: a.by.Login, Human: !strings.HasSuffix(a.by.Login, "[bot]")}, c.challenge)
	repo, _, err := w.db.Repo(w.ctx, w.repo.ID)
	job := store.Job{Repo: repo.Repo, Subject: gate.SubjectOfRun(c.ExternalID), Head: c.HeadSHA}
	if err := errors.Join(err, w.db.Accept(w.ctx, store.Delivery{Job: job, Act: &act})); err != nil {
		w.violate("the server does not take a passkey: %v", err)
	}
	w.tell("  the server takes the signature")
	a.heard = w.now()
	w.attemptedOn(c, a)
	w.counts[passkeyUse]++
	return true
}

// challengeFor returns what a passkey would be asked to sign now, on the page that a check links to.
func (w *world) challengeFor(c *check) gate.Shown {
	shown, showErr := w.db.Shown(w.ctx, w.repo.ID, c.ExternalID)
	mark, markErr := w.db.LastAct(w.ctx, w.repo.ID)
	if err := errors.Join(showErr, markErr); err != nil {
		w.violate("there is no challenge for %v: %v", c, err)
	}
	shown.Mark = mark
	return shown
}

func (w *world) attemptedOn(c *check, a *approval) {
	switch {
	case c.group != nil:
		w.attempted(&c.group.approvals, a)
	case c.branch == nil:
		w.attempted(&w.deployApprovals, a)
	default:
		w.attempted(&c.branch.approvals, a)
	}
}

// commandable is mostly an open pull request.
func (w *world) commandable() (*pull, bool) {
	closedToo := w.chance(10)
	return pick(w, w.pulls, func(p *pull) bool { return p.open || closedToo })
}

func (w *world) review() bool {
	p, ok := w.commandable()
	if !ok {
		return false
	}
	a := &approval{by: w.approver(p.branch), method: policy.MethodReview, reviewed: p.head}
	if w.chance(20) {
		a.reviewed = oneOf(w, p.branch.pushes...).to
	}
	var sent githubtest.Deliveries
	a.review, sent = p.Review(a.by.User, githubtest.Approved, a.reviewed.id)
	a.news = w.did(sent, webhook.EventPullRequestReview, "%v approves %v by a review of %v", a.by, p, a.reviewed)
	w.attempted(&p.branch.approvals, a)
	return true
}

// comment copies the command from a check, which is now and then another pull request's.
func (w *world) comment() bool {
	p, ok := w.commandable()
	if !ok {
		return false
	}
	anyones := w.chance(15)
	c, ok := w.heldCheck(func(c *check) bool {
		return (anyones || c.branch == p.branch) && approveCommand().MatchString(c.Output.Summary)
	})
	if !ok {
		return false
	}
	a := &approval{by: w.approver(p.branch), method: policy.MethodComment, check: c}
	if w.chance(8) {
		a.by = person{a.by.Via("agent"), false, a.by.name + ", through an App,"}
	}
	_, sent := p.Comment(a.by.User, approveCommand().FindString(c.Output.Summary))
	a.news = w.did(sent, webhook.EventIssueComment, "%v comments on %v with the command of %v", a.by, p, c)
	w.attempted(&p.branch.approvals, a)
	return true
}

func (w *world) attempted(among *[]*approval, a *approval) {
	a.undisturbedFrom = min(a.made, w.earliestStart())
	*among, w.approvals = append(*among, a), append(w.approvals, a)
}

func (w *world) dismiss() bool {
	dismissible := func(a *approval) bool { return a.review != nil && a.dismissal == nil }
	p, ok := pick(w, w.pulls, func(p *pull) bool { return slices.ContainsFunc(p.branch.approvals, dismissible) })
	if ok {
		a, _ := pick(w, p.branch.approvals, dismissible)
		a.dismissal = w.did(a.review.Dismiss(w.maintainers[0].User), webhook.EventPullRequestReview, "the review of %v at line %d is dismissed", p, a.made)
	}
	return ok
}

func (w *world) revoke() bool {
	p, ok := w.commandable()
	if !ok || len(p.branch.approvals) == 0 {
		return false
	}
	by := w.approver(p.branch)
	_, sent := p.Comment(by.User, "/holdgate revoke")
	if n := w.did(sent, webhook.EventIssueComment, "%v revokes on %v", by, p); by.approves {
		p.withdrawals = append(p.withdrawals, withdrawal{news: n, revokes: true, contestable: !w.alwaysListed(by)})
	}
	return true
}

// rerequest presses Re-run on a check, which approves nothing.
func (w *world) rerequest() bool {
	c, ok := pick(w, w.checks, func(*check) bool { return true })
	if ok {
		w.did(w.repo.Rerequest(w.maintainers[0].User, c.CheckRun), webhook.EventCheckRun, "%v presses Re-run on %v", w.maintainers[0], c)
	}
	return ok
}
