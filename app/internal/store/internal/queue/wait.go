package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// Wait is the error that a job returns, as a value, to be run again at Until.
type Wait struct {
	Until time.Time
	// Installation keeps every job of the same installation from starting before then, on any replica.
	Installation bool
	Cause        error
}

func (w Wait) Error() string {
	return fmt.Sprintf("wait until %s: %v", w.Until.UTC().Format(time.RFC3339), w.Cause)
}

func (w Wait) Unwrap() error { return w.Cause }

// obey pauses a job's installation if the wait is for all of it, and logs a wait that does not overlap the last.
// The jobs that are queued already find the pause when they are to start.
func (q *Queue) obey(ctx context.Context, job Job, wait Wait) (err error) {
	before := time.UnixMilli(q.waitLogged.Load())
	if wait.Installation {
		if before, err = q.pause(ctx, job.Repo.Installation, wait.Until); err != nil {
			return err
		}
	}
	begins := before.Before(time.Now())
	if begins && (wait.Installation || q.waitLogged.CompareAndSwap(before.UnixMilli(), wait.Until.UnixMilli())) {
		q.logFor(job).WarnContext(ctx, "jobs wait for a rate limit",
			"installation", job.Repo.Installation, "all", wait.Installation, "until", wait.Until, "error", wait.Cause)
	}
	return nil
}

// pause makes an installation's pause last at least until the given time, and returns when it was to end before.
func (q *Queue) pause(ctx context.Context, installation int64, until time.Time) (before time.Time, err error) {
	err = q.db.Transact(ctx, func(tx *sqldb.Tx) error {
		if before, err = pausedUntil(ctx, tx, installation); err != nil || !until.After(before) {
			return err
		}
		return tx.Exec(ctx, `INSERT INTO pauses (installation, ends_at) VALUES ($1, $2) ON CONFLICT (installation) DO UPDATE SET ends_at = $2`,
			installation, until.UnixMilli())
	})
	return before, sqldb.Wrap("pause installation", err)
}

func pausedUntil(ctx context.Context, tx *sqldb.Tx, installation int64) (time.Time, error) {
	var end int64
	err := tx.QueryRow(ctx, `SELECT ends_at FROM pauses WHERE installation = $1`, installation).Scan(&end)
	return time.UnixMilli(end), sqldb.Optional(err)
}
