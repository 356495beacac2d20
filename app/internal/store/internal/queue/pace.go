package queue

import (
	"context"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// Paced jobs may spend a burst of API calls at once, and then 2,880 of an installation's 5,000 an hour.
const (
	burstCalls  = 600
	timePerCall = 1250 * time.Millisecond
)

// Pace queues jobs that no one is waiting for, each expected to make the given number of API calls,
// behind the installation's other paced jobs. A job whose like is yet to come due is left out.
// Jobs without a subject, as surveys are, have a line of their own, so that hours of pull requests put off no healing.
// The jobs must all be for one line. After an error some may be queued.
func (q *Queue) Pace(ctx context.Context, installation int64, calls int, jobs []Job) error {
	const jobsAtOnce = 10 // deliveries wait for each transaction
	for batch := range slices.Chunk(jobs, jobsAtOnce) {
		if err := q.db.Transact(ctx, func(tx *sqldb.Tx) error { return q.pace(ctx, tx, installation, calls, batch) }); err != nil {
			return sqldb.Wrap("queue paced jobs", err)
		}
	}
	return nil
}

func (q *Queue) pace(ctx context.Context, tx *sqldb.Tx, installation int64, calls int, jobs []Job) error {
	resumes, err := pausedUntil(ctx, tx, installation)
	if err != nil {
		return err
	}
	var last int64
	err = tx.QueryRow(ctx, `SELECT due FROM paced WHERE installation = $1 AND (subject = '') = ($2 = '') ORDER BY due DESC LIMIT 1`,
		installation, jobs[0].Subject).Scan(&last)
	if sqldb.Optional(err) != nil {
		return err
	}
	now := time.Now()
	last = max(last, later(now, resumes).Add(-burstCalls*timePerCall).UnixMilli())
	for _, job := range jobs {
		due := last + int64(calls)*timePerCall.Milliseconds()
		added, err := tx.Change(ctx, `
			INSERT INTO paced (installation, repo_id, subject, due) VALUES ($1, $2, $3, $4)
			ON CONFLICT (installation, repo_id, subject) DO UPDATE SET due = $4 WHERE paced.due <= $5`,
			installation, job.Repo.ID, job.Subject, due, now.UnixMilli())
		if added {
			// A turn in the burst lies in the past, and a job must not be born old.
			last, job.Due, job.Paced = due, later(time.UnixMilli(due), now).UTC(), true
			err = q.EnqueueIn(ctx, tx, job)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
