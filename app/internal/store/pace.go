package store

import (
	"context"
	"database/sql"
	"time"
)

// Paced jobs may spend a burst of API calls at once, and then 2,880 of an installation's 5,000 an hour.
const (
	burstCalls  = 600
	timePerCall = 1250 * time.Millisecond
)

// Pace queues jobs that no one is waiting for, each expected to make the given number of API calls,
// behind the installation's other paced jobs. A job whose like is yet to come due is left out.
func (s *Store) Pace(ctx context.Context, installation int64, calls int, jobs []Job) error {
	return wrap("queue paced jobs", s.transact(ctx, func(tx *sql.Tx) error {
		now := time.Now()
		earliest := now.Add(-burstCalls * timePerCall).UnixMilli()
		if _, err := tx.ExecContext(ctx, `DELETE FROM paced WHERE due < $1`, earliest); err != nil {
			return err
		}
		var last int64
		err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(due), $2) FROM paced WHERE installation = $1`, installation, earliest).Scan(&last)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			due := last + int64(calls)*timePerCall.Milliseconds()
			added, err := changedRow(tx.ExecContext(ctx, `
				INSERT INTO paced (installation, repo_id, subject, due) VALUES ($1, $2, $3, $4)
				ON CONFLICT (installation, repo_id, subject) DO UPDATE SET due = $4 WHERE paced.due <= $5`,
				installation, job.Repo.ID, job.Subject, due, now.UnixMilli()))
			if added {
				last, job.Due = due, time.UnixMilli(due).UTC()
				err = s.enqueue(ctx, tx, job)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
}
