package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// Enqueue queues a job, or merges it with a like one that has not started.
func (s *Store) Enqueue(ctx context.Context, job Job) error {
	return wrap("queue job", s.transactIn(ctx, job.Repo.ID, func(tx *sql.Tx) error { return s.enqueue(ctx, tx, job) }))
}

// EnqueueAt queues a job that runs no sooner than due. The same job for the same time is queued once.
func (s *Store) EnqueueAt(ctx context.Context, job Job, due time.Time) error {
	job.Due = due.UTC()
	return s.Enqueue(ctx, job)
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

func (s *Store) enqueue(ctx context.Context, tx *sql.Tx, job Job) error {
	due := later(time.Now(), job.Due)
	return s.place(ctx, tx, ticket{job: job, asked: due, due: due})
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

// place puts a ticket in the queue. Its cost does not grow with the queue.
func (s *Store) place(ctx context.Context, tx *sql.Tx, t ticket) error {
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
	if merged, err := s.merge(ctx, tx, likeness, t); merged || err != nil {
		return err
	}
	inserted, err := s.queue.InsertTx(ctx, tx, t.job, &river.InsertOpts{
		Queue: t.lane.queue(), Priority: t.lane.priority(),
		MaxAttempts: math.MaxInt16, // only crashes use attempts up
		Metadata:    fmt.Appendf(nil, `{"snoozes": %d}`, t.retries),
	})
	if err != nil {
		return err
	}
	t.id = inserted.Job.ID
	_, err = tx.ExecContext(ctx, `
		INSERT INTO queued (job_id, installation, repo_id, head, likeness, lane, behind, asked, due) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		t.id, t.job.Repo.Installation, t.job.Repo.ID, t.job.Head, likeness, t.lane, t.behind, t.asked.UnixMilli(), t.due.UnixMilli())
	switch {
	case err != nil:
		return err
	case t.due.After(time.Now()):
		return rewrite(ctx, tx, t)
	}
	return s.wakeWorkers(ctx, tx, t.lane)
}

// notStarted selects the rows of river_job that wait. No index serves it, so none is chosen in place of a better one.
const notStarted = `state NOT IN ('running', 'completed', 'cancelled', 'discarded')`

// jobRow reads River's row of a job.
func (s *Store) jobRow(ctx context.Context, tx *sql.Tx, id int64) (*river.Job[Job], error) {
	row, err := s.queue.JobGetTx(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	job := &river.Job[Job]{JobRow: row}
	return job, json.Unmarshal(row.EncodedArgs, &job.Args)
}

// rewrite makes River's row, which tx has locked, say what a ticket does.
func rewrite(ctx context.Context, tx *sql.Tx, t ticket) error {
	args, err := json.Marshal(t.job)
	row := rivertype.JobInsertParams{Args: t.job, EncodedArgs: args}
	if err := errors.Join(err, storableJob(ctx, &row)); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		UPDATE river_job SET args = jsonb(CAST($2 AS TEXT)), queue = $3, priority = $4, state = $5, scheduled_at = $6 WHERE id = $1`,
		t.id, string(row.EncodedArgs), t.lane.queue(), t.lane.priority(), stateUntil(t.due), riverTime(t.due))
	return err
}

// stateUntil returns River's state for a job that is due at the given time. Every fetch has to pass over the
// available jobs that are not due, while a scheduled one needs the scheduler, which looks 5 s ahead every 5 s.
func stateUntil(due time.Time) string {
	if time.Until(due) > 10*time.Second {
		return "scheduled"
	}
	return "available"
}

// riverTime writes a time so that PostgreSQL reads it, and SQLite sorts it among River's own.
func riverTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.000-07:00") }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// optional takes a query that finds no row for one that has succeeded.
func optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
