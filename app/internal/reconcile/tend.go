package reconcile

import (
	"context"
	"time"
)

// recoveryInterval is how long a deploy whose request was lost can wait unseen. Each search costs a call for each repository.
const recoveryInterval = 30 * time.Minute

// Tend queues, at once and then from time to time until ctx ends, the jobs that make up for lost events.
func (r *Reconciler) Tend(ctx context.Context) {
	for ticks := time.Tick(recoveryInterval); ; {
		repos, err := r.store.Repos(ctx)
		if err == nil {
			err = r.RecoverDeploys(ctx, repos...)
		}
		if err != nil && ctx.Err() == nil {
			r.log.ErrorContext(ctx, "search for waiting deploys", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
