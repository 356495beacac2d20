package app

import (
	"context"
	"errors"
	"log/slog"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/logs"
	"github.com/holdgate/holdgate/app/internal/reconcile"
	"github.com/holdgate/holdgate/app/internal/store"
)

// ordinaryCalls is far more than an ordinary pull request needs. A job may make that many however
// little of its installation's quota is left. Background jobs, and the rest of a huge scan, yield.
const ordinaryCalls = 100

// work runs the reconciler's jobs until ctx ends, each within the rate limits and named in the log.
func (s *server) work(ctx context.Context, reconciler *reconcile.Reconciler) error {
	return s.db.Work(ctx, func(ctx context.Context, job store.Job) error {
		ctx = logs.About(ctx, slog.String("delivery", job.Delivery), slog.String("repo", job.Repo.Name), slog.String("subject", string(job.Subject)))
		allowance := ordinaryCalls
		if job.Paced {
			allowance = 0
		}
		err := reconciler.Run(github.WithAllowance(ctx, allowance), job)
		if until, installation, limited := github.LimitedUntil(err); limited {
			return store.Wait{Until: until, Installation: installation, Cause: err}
		}
		if err != nil && !errors.Is(err, store.ErrUnfinished) {
			s.metrics.JobFailed()
		}
		return err
	})
}
