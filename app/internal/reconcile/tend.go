package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

const (
	// healInterval is the time between rounds, and so how long a lost event can go unnoticed.
	healInterval = 10 * time.Minute
	// tendInterval is how often each replica asks whether a round is due.
	tendInterval = time.Minute
)

// Tend makes up for lost events and prunes the database, until ctx ends. The replicas share one round to an interval.
// Every start has a round too, since events were lost while the server was down.
func (r *Reconciler) Tend(ctx context.Context) {
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			r.log.ErrorContext(ctx, "round of healing not started", "error", err)
		}
	}
	report(errors.Join(r.applyFloor(ctx), r.tend(ctx, time.Now(), true)))
	for ticks := time.Tick(tendInterval); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks:
			report(r.tend(ctx, now, false))
		}
	}
}

func (r *Reconciler) tend(ctx context.Context, now time.Time, starting bool) error {
	claimed, err := r.store.ClaimRound(ctx, roundJob(store.TaskHeal, 0), now, healInterval)
	switch {
	case claimed:
		return r.store.Prune(ctx, now)
	case starting && err == nil:
		return r.Heal(ctx)
	}
	return err
}

// Heal queues a round of healing, whatever the time.
func (r *Reconciler) Heal(ctx context.Context) error {
	return r.store.Enqueue(ctx, roundJob(store.TaskHeal, 0))
}

// roundJob dates a job, so that if it keeps failing it can give way to its like in a later round.
func roundJob(task store.Task, installation int64) store.Job {
	return store.Job{Task: task, Repo: gate.Repo{Installation: installation}, Due: time.Now().UTC()}
}

// startRound queues the jobs of a round. Installations that GitHub does not list are looked at too, and only that can lose them.
func (r *Reconciler) startRound(ctx context.Context) error {
	known, err := r.store.Installations(ctx)
	if err != nil {
		return err
	}
	listed, err := r.github.ActiveInstallations(ctx)
	if err := r.unlessUnavailable(ctx, "installations", 0, err); err != nil {
		return err
	}
	err = r.store.Enqueue(ctx, roundJob(store.TaskRedeliver, 0))
	for _, installation := range slices.Compact(slices.Sorted(slices.Values(append(known, listed...)))) {
		err = errors.Join(err, r.store.Enqueue(ctx, roundJob(store.TaskInstall, installation)))
	}
	return err
}

// unlessUnavailable lets healing go on without what GitHub will not show, and says so once.
func (r *Reconciler) unlessUnavailable(ctx context.Context, what string, installation int64, err error) error {
	if !github.IsUnavailable(err) {
		return err
	}
	type lack struct {
		what         string
		installation int64
	}
	if _, said := r.lacks.LoadOrStore(lack{what, installation}, true); !said {
		r.log.WarnContext(ctx, "healing goes on without "+what+"; compare the App's permissions with app.yml", "installation", installation, "error", err)
	}
	return nil
}
