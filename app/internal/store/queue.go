package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// Enqueue queues a job.
func (s *Store) Enqueue(ctx context.Context, job Job) error {
	return wrap("queue job", s.transact(ctx, func(tx *sql.Tx) error { return s.enqueue(ctx, tx, job) }))
}

// EnqueueAt queues a job that runs no sooner than due, and up to a few seconds later.
// The same job for the same time is queued once.
func (s *Store) EnqueueAt(ctx context.Context, job Job, due time.Time) error {
	job.Due = due.UTC()
	return s.Enqueue(ctx, job)
}

func (s *Store) enqueue(ctx context.Context, tx *sql.Tx, job Job) error {
	var when river.InsertOpts
	if time.Until(job.Due) > 0 {
		when.ScheduledAt, when.UniqueOpts.ByArgs = job.Due, true
	}
	_, err := s.queue.InsertTx(ctx, tx, job, &when)
	return err
}

// enqueueHeads queues a job for each commit that a query selects.
func (s *Store) enqueueHeads(ctx context.Context, tx *sql.Tx, repo gate.Repo, query, key string) error {
	heads, err := column[string](tx.QueryContext(ctx, query, repo.ID, key))
	if err != nil {
		return err
	}
	for _, head := range slices.Compact(slices.Sorted(slices.Values(heads))) {
		if err := s.enqueue(ctx, tx, Job{Repo: repo, Head: head}); err != nil {
			return err
		}
	}
	return nil
}
