package queue

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/riverqueue/river"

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

// A ticket is a job with its place in the queue.
type ticket struct {
	id   int64
	job  Job
	lane lane
	// behind is the job whose end makes this one due at once, or 0.
	behind int64
	// asked is when the work was last asked for, and due when it may start.
	asked, due time.Time
	// retries counts the runs that did not finish it.
	retries int
}

// place puts a ticket in the queue. Its cost does not grow with the queue.
func (q *Queue) place(ctx context.Context, tx *sqldb.Tx, t ticket) error {
	likeness, err := likenessOf(t.job)
	if err != nil {
		return err
	}
	load, err := loadFor(ctx, tx, t.job)
	if err != nil {
		return err
	}
	t.due = later(t.due, load.pausedUntil)
	t.lane = load.laneOf(t)
	if merged, err := q.merge(ctx, tx, likeness, t); merged || err != nil {
		return err
	}
	inserted, err := q.client.InsertTx(ctx, tx.SQL, t.job, &river.InsertOpts{
		Queue: t.lane.queue(), Priority: t.lane.priority(),
		MaxAttempts: math.MaxInt16, // only crashes use attempts up
		Metadata:    fmt.Appendf(nil, `{"snoozes": %d}`, t.retries),
	})
	if err != nil {
		return err
	}
	t.id = inserted.Job.ID
	err = tx.Exec(ctx, `
		INSERT INTO queued (job_id, installation, repo_id, head, likeness, lane, behind, asked, due) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		t.id, t.job.Repo.Installation, t.job.Repo.ID, t.job.Head, likeness, t.lane, t.behind, t.asked.UnixMilli(), t.due.UnixMilli())
	switch {
	case err != nil:
		return err
	case t.due.After(time.Now()):
		return rewrite(ctx, tx, t)
	}
	return q.wakeWorkers(ctx, tx, t.lane)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
