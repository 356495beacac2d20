package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	// The jobs that were under way all report the one limit, each with a slightly later end.
	if wait.Installation && (begins || wait.Until.Sub(before) > time.Minute) {
		return sqldb.Wrap("postpone jobs", q.postpone(ctx, job.Repo.Installation, wait.Until))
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

// postpone moves an installation's waiting jobs to the end of its pause, and out of the prompt lane.
// Any that it misses find the pause for themselves, at more cost.
func (q *Queue) postpone(ctx context.Context, installation int64, until time.Time) error {
	ids, err := sqldb.Column[string](ctx, q.db,
		`SELECT job_id FROM queued WHERE lane IN (0, 1, 2, 3, 4) AND installation = $1 AND due < $2`, installation, until.UnixMilli())
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, sqldb.BatchRows) {
		err := q.db.Transact(ctx, func(tx *sqldb.Tx) error {
			moved, err := sqldb.Column[string](ctx, tx, `
				UPDATE river_job SET queue = $1, state = $2, scheduled_at = $3 WHERE id IN (`+strings.Join(batch, ",")+`) AND `+notStarted+` RETURNING id`,
				sharedQueue, stateUntil(until), riverTime(until))
			if len(moved) > 0 && err == nil {
				err = tx.Exec(ctx, `
					UPDATE queued SET due = $1, behind = 0, lane = CASE lane WHEN 0 THEN 1 ELSE lane END WHERE job_id IN (`+strings.Join(moved, ",")+`)`,
					until.UnixMilli())
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
