package heal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/repos"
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
func (h *Healer) Tend(ctx context.Context) {
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			h.log.ErrorContext(ctx, "round of healing not started", "error", err)
		}
	}
	report(errors.Join(h.applyFloor(ctx), h.tend(ctx, time.Now(), true)))
	for ticks := time.Tick(tendInterval); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks:
			report(h.tend(ctx, now, false))
		}
	}
}

func (h *Healer) tend(ctx context.Context, now time.Time, starting bool) error {
	claimed, err := h.store.ClaimRound(ctx, roundJob(store.TaskHeal), now, healInterval)
	switch {
	case claimed:
		return h.store.Prune(ctx, now)
	case starting && err == nil:
		return h.Heal(ctx)
	}
	return err
}

// Heal queues a round of healing, whatever the time.
func (h *Healer) Heal(ctx context.Context) error {
	return h.store.Enqueue(ctx, roundJob(store.TaskHeal))
}

// roundJob dates a job, so that if it keeps failing it can give way to its like in a later round.
func roundJob(task store.Task) store.Job {
	return store.Job{Task: task, Due: time.Now().UTC()}
}

// startRound queues the jobs of a round. Installations that GitHub does not list are looked at too, and only that can lose them.
func (h *Healer) startRound(ctx context.Context) error {
	known, err := h.store.Installations(ctx)
	if err != nil {
		return err
	}
	listed, err := h.github.ActiveInstallations(ctx)
	if err := h.unlessUnavailable(ctx, "installations", 0, err); err != nil {
		return err
	}
	err = h.store.Enqueue(ctx, roundJob(store.TaskRedeliver))
	for _, installation := range slices.Compact(slices.Sorted(slices.Values(append(known, listed...)))) {
		err = errors.Join(err, repos.QueueRecheck(ctx, h.store, installation))
	}
	return err
}

// applyFloor queues a survey of each repository that has verdicts from under another floor. No event tells of a new one.
func (h *Healer) applyFloor(ctx context.Context) error {
	floors, err := h.store.AppliedFloors(ctx)
	outdated := map[int64][]gate.Repo{}
	for _, applied := range floors {
		listed := outdated[applied.Repo.Installation]
		if applied.Hash != h.judge.FloorHash(applied.Repo.Name) && !slices.Contains(listed, applied.Repo) {
			outdated[applied.Repo.Installation] = append(listed, applied.Repo)
		}
	}
	for installation, listed := range outdated {
		err = errors.Join(err, repos.QueueSurveys(ctx, h.store, installation, listed))
	}
	return err
}
