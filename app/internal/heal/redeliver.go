package heal

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/intake"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

const (
	// logReach is how far back GitHub redelivers.
	logReach = 3 * 24 * time.Hour
	// logLag allows for entries that appear late, as a time-out's does.
	logLag = 2 * time.Minute
	// A delivery is asked for in quickAsks rounds running, and then after ever longer waits, for about five hours in all.
	quickAsks, mostAsks = 3, 8
	// followUp is when the approvals that were held back are looked at again.
	followUp = 30 * time.Second
)

// wanted lists the events that are worth asking for, each with its actions unless all are.
var wanted = map[string][]string{
	webhook.EventInstallation:             nil,
	webhook.EventInstallationRepositories: nil,
	webhook.EventRepository:               nil,
	webhook.EventPullRequest:              intake.PullActions,
	webhook.EventPullRequestReview:        {"submitted", "dismissed"},
	webhook.EventIssueComment:             {"created"},
	webhook.EventCheckRun:                 {"requested_action", "rerequested", "created"},
	webhook.EventCheckSuite:               {"rerequested"},
	webhook.EventPush:                     nil,
	webhook.EventMergeGroup:               nil,
	webhook.EventWorkflowRun:              nil,
	webhook.EventDeploymentProtectionRule: nil,
}

// A logged is a delivery in GitHub's log, described by its first attempt.
type logged struct {
	github.Attempt
	asking store.Redelivery
	// missed is true if no attempt has succeeded, or been refused for what it carried.
	missed bool
	// gist is nil until the payload has been read.
	gist *intake.Gist
	// unread is true if GitHub would not show the payload, which may then be anything.
	unread bool
}

// byDelivery groups a log, and leaves out what is of no use. A delivery whose first attempt is older than the log was settled before.
func byDelivery(attempts []github.Attempt) []*logged {
	var all []*logged
	byGUID := map[string]*logged{}
	for _, a := range attempts {
		if actions, ok := wanted[a.Event]; ok && (actions == nil || slices.Contains(actions, a.Action)) && !a.Redelivery && byGUID[a.GUID] == nil {
			byGUID[a.GUID] = &logged{Attempt: a, missed: true}
			all = append(all, byGUID[a.GUID])
		}
		if d := byGUID[a.GUID]; d != nil && (a.Status/100 == 2 || a.Status == http.StatusBadRequest || a.Status == http.StatusRequestEntityTooLarge) {
			d.missed = false
		}
	}
	return all
}

func (d *logged) owed() bool { return d.missed && !d.asking.GivenUp }

func (d *logged) due() bool {
	return d.asking.Asks < quickAsks || time.Since(d.asking.AskedAt) >= healInterval<<(d.asking.Asks-quickAsks)
}

// redeliver asks GitHub again, oldest first, for the deliveries that never got through.
func (h *Healer) redeliver(ctx context.Context) error {
	ctx, unlock, err := h.store.Lock(ctx, "redeliver")
	if err != nil {
		return err
	}
	defer unlock()
	settled, err := h.store.DeliveriesSettled(ctx)
	if err != nil {
		return err
	}
	expired := time.Now().Add(-logReach)
	attempts, err := h.github.AttemptsSince(ctx, later(settled, expired))
	if err != nil || len(attempts) == 0 {
		return err
	}
	log := byDelivery(attempts)
	if err := h.askForMissed(ctx, log); err != nil {
		return err
	}
	next := attempts[len(attempts)-1].At.Add(-logLag)
	if i := slices.IndexFunc(log, (*logged).owed); i >= 0 && log[i].At.Before(next) {
		next = log[i].At
	}
	return h.store.SettleDeliveries(ctx, later(settled, next), expired)
}

func later(a, b time.Time) time.Time {
	return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare)
}

func (h *Healer) askForMissed(ctx context.Context, log []*logged) (err error) {
	for _, d := range log {
		if d.missed {
			if d.asking, err = h.store.Redelivery(ctx, d.GUID); err != nil {
				return err
			}
		}
	}
	asked, heldBack := false, false
	var failure error // one delivery's must not hold up those after it
	for i, d := range log {
		if !d.owed() || d.asking.Asks < mostAsks && !d.due() {
			continue
		}
		next, err := h.triage(ctx, d, log[i+1:])
		if err == nil && next != holdBack {
			err = h.askFor(ctx, d, next)
		}
		if _, _, limited := github.LimitedUntil(err); limited || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		failure = cmp.Or(failure, err)
		asked, heldBack = asked || next == ask && d.asking.Asks == 1, heldBack || next == holdBack
	}
	if failure != nil || !asked || !heldBack {
		return failure
	}
	return h.store.EnqueueAt(ctx, store.Job{Task: store.TaskRedeliver}, time.Now().Add(followUp))
}

// askFor asks for a delivery or gives it up, and records which.
func (h *Healer) askFor(ctx context.Context, d *logged, next treatment) (err error) {
	accepted := false
	if next == ask && d.asking.Asks < mostAsks {
		// The event will vouch for the name that its repository had then.
		if err = h.store.DoubtRepo(ctx, d.Repo); err == nil {
			accepted, err = h.github.Redeliver(ctx, d.ID)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case accepted:
		h.log.InfoContext(ctx, "redelivery asked for", "guid", d.GUID, "event", d.Event, "status", d.Status)
	case next == ask:
		h.log.WarnContext(ctx, "delivery given up; see Recent Deliveries in the App's settings", "guid", d.GUID, "event", d.Event, "status", d.Status)
	case d.gist.Approves:
		h.log.InfoContext(ctx, "missed approval left out, since what came after it may have withdrawn it", "guid", d.GUID, "subject", d.gist.Subject)
	}
	d.asking = store.Redelivery{Asks: d.asking.Asks + 1, AskedAt: time.Now(), GivenUp: !accepted}
	return h.store.SaveRedelivery(ctx, d.GUID, d.asking)
}
