package reconcile

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// A treatment is what is done about a missed delivery in one round.
type treatment int

const (
	ask treatment = iota
	holdBack
	drop
)

// A gist is what a delivery's payload does to approvals. It decides only whether to ask for the signed event.
type gist struct {
	subject             gate.Subject
	approves, withdraws bool
	// unread is true if GitHub would not show the payload, which may then be anything.
	unread bool
}

func (d *logged) is(event string, actions ...string) bool {
	return d.Event == event && slices.Contains(actions, d.Action)
}

// mayVoid is true of what can take an approval's force away, though its payload does not show which approval's.
func (d *logged) mayVoid() bool {
	return d.Event == webhook.EventPush || d.is(webhook.EventPullRequest, "synchronize") || d.is(webhook.EventPullRequestReview, "dismissed")
}

func (d *logged) mayWithdraw() bool {
	return d.is(webhook.EventIssueComment, "created") || d.is(webhook.EventPullRequest, "closed", "reopened", "edited")
}

func (d *logged) mayApprove() bool {
	return d.is(webhook.EventIssueComment, "created") || d.is(webhook.EventPullRequestReview, "submitted") || d.is(webhook.EventCheckRun, "requested_action")
}

// triage keeps a missed approval from counting, even for a moment, against what came after it. GitHub redelivers in
// no order, so one that was withdrawn is never asked for, and any other only once the pushes and dismissals after it have arrived.
func (r *Reconciler) triage(ctx context.Context, d *logged, after []*logged) (treatment, error) {
	if !d.mayApprove() {
		return ask, nil
	}
	if err := r.readGist(ctx, d); err != nil {
		return drop, err
	}
	switch {
	case d.gist.withdraws:
		return ask, nil
	case !d.gist.approves:
		return drop, nil
	}
	next := ask
	for _, other := range after {
		switch {
		case other.Repo != d.Repo:
		case other.missed && other.mayVoid() && other.asking.GivenUp:
			return drop, nil
		case other.missed && other.mayVoid():
			next = holdBack
		case other.mayWithdraw():
			if err := r.readGist(ctx, other); err != nil {
				return drop, err
			}
			// What was approved on a branch passes to its pull request.
			same := other.gist.subject == d.gist.subject || d.gist.subject.Kind() == gate.PushKind
			if other.gist.withdraws && same || other.gist.unread {
				return drop, nil
			}
		}
	}
	return next, nil
}

// readGist takes a comment that cannot be read for a revocation, and anything else for an approval.
func (r *Reconciler) readGist(ctx context.Context, d *logged) error {
	if d.gist != nil {
		return nil
	}
	payload, err := r.github.Payload(ctx, d.ID)
	if err != nil && !github.IsUnavailable(err) {
		return err
	}
	var event webhook.Event
	_ = json.Unmarshal(payload, &event) // what does not decode is nil below
	var kept store.Delivery
	switch {
	case d.Event == webhook.EventIssueComment && event.Issue != nil && event.Comment != nil:
		kept = fromComment(event)
	case d.Event == webhook.EventPullRequestReview && event.PullRequest != nil && event.Review != nil:
		kept = fromReview(event)
	case d.Event == webhook.EventPullRequest && event.PullRequest != nil:
		d.gist = &gist{subject: pullSubject(event.PullRequest.Number), withdraws: event.Action != "edited" || event.Changes.Base != nil}
		return nil
	case d.Event == webhook.EventCheckRun && event.CheckRun != nil:
		d.gist = &gist{subject: subjectOfRun(event.CheckRun.ExternalID), approves: true}
		return nil
	default:
		d.gist = &gist{unread: true, approves: true, withdraws: d.mayWithdraw()}
		return nil
	}
	d.gist = &gist{subject: kept.Job.Subject}
	if kept.Act != nil {
		d.gist.approves, d.gist.withdraws = kept.Act.Kind == gate.Approve, kept.Act.Kind == gate.Revoke
	}
	return nil
}
