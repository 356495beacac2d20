package heal

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/intake"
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

func (d *logged) is(event string, actions ...string) bool {
	return d.Event == event && slices.Contains(actions, d.Action)
}

// mayVoid is true of what can take an approval's force away, though its payload does not show which approval's.
func (d *logged) mayVoid() bool {
	return d.Event == webhook.EventPush || d.is(webhook.EventPullRequest, "synchronize") || d.is(webhook.EventPullRequestReview, "dismissed")
}

func (d *logged) mayWithdraw() bool {
	return d.is(webhook.EventIssueComment, "created") || d.is(webhook.EventPullRequest, "closed", "reopened", "edited") ||
		d.is(webhook.EventCheckRun, "requested_action")
}

func (d *logged) mayApprove() bool {
	return d.is(webhook.EventIssueComment, "created") || d.is(webhook.EventPullRequestReview, "submitted") || d.is(webhook.EventCheckRun, "requested_action")
}

// triage keeps a missed approval from counting, even for a moment, against what came after it. GitHub redelivers in
// no order, so one that was withdrawn is never asked for, and any other only once the pushes and dismissals after it have arrived.
func (h *Healer) triage(ctx context.Context, d *logged, after []*logged) (treatment, error) {
	if !d.mayApprove() {
		return ask, nil
	}
	if err := h.readGist(ctx, d); err != nil {
		return drop, err
	}
	switch {
	case d.gist.Withdraws:
		return ask, nil
	case !d.gist.Approves:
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
			if err := h.readGist(ctx, other); err != nil {
				return drop, err
			}
			// What was approved on a branch passes to its pull request.
			same := other.gist.Subject == d.gist.Subject || d.gist.Subject.Kind() == gate.PushKind
			if other.gist.Withdraws && same || other.unread {
				return drop, nil
			}
		}
	}
	if next == ask && d.gist.Review != 0 {
		if dismissed, err := h.isDismissed(ctx, d); err != nil || dismissed {
			return drop, err
		}
	}
	return next, nil
}

// isDismissed asks GitHub about a review. The log may show its dismissal as delivered though we never stored it, as after
// a restore, and a survey would find that only once the approval had counted.
func (h *Healer) isDismissed(ctx context.Context, d *logged) (dismissed bool, err error) {
	job := store.Job{Task: store.TaskRedeliver, Repo: gate.Repo{ID: d.Repo}}
	err = h.tracker.Do(ctx, job, func(ctx context.Context, repo *github.Repo, _ store.Job) error {
		ids, err := repo.DismissedReviews(ctx, d.gist.Subject.PullNumber())
		dismissed = slices.Contains(ids, d.gist.Review)
		return h.unlessUnavailable(ctx, "reviews", repo.Installation, err)
	})
	return dismissed, err
}

// readGist takes a comment or a press that cannot be read for a revocation, and anything else for an approval.
func (h *Healer) readGist(ctx context.Context, d *logged) error {
	if d.gist != nil {
		return nil
	}
	payload, err := h.github.Payload(ctx, d.ID)
	if err != nil && !github.IsUnavailable(err) {
		return err
	}
	gist, read := intake.GistOf(d.Event, payload)
	if !read {
		gist = intake.Gist{Approves: true, Withdraws: d.mayWithdraw()}
	}
	d.gist, d.unread = &gist, !read
	return nil
}
