package queue

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// Enqueue queues a job, or merges it with a like one that has not started.
func (q *Queue) Enqueue(ctx context.Context, job Job) error {
	return sqldb.Wrap("queue job", q.db.TransactIn(ctx, job.Repo.ID, func(tx *sqldb.Tx) error { return q.EnqueueIn(ctx, tx, job) }))
}

// EnqueueAt queues a job that runs no sooner than due. The same job for the same time is queued once.
func (q *Queue) EnqueueAt(ctx context.Context, job Job, due time.Time) error {
	job.Due = due.UTC()
	return q.Enqueue(ctx, job)
}

// EnqueueIn is Enqueue as part of a transaction that may write in the job's repository.
func (q *Queue) EnqueueIn(ctx context.Context, tx *sqldb.Tx, job Job) error {
	due := later(time.Now(), job.Due)
	return q.place(ctx, tx, ticket{job: job, asked: due, due: due})
}
