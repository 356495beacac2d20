package store

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river"
)

// Step is for simulations, in place of Work. It runs one waiting job, whatever its time or lane, and treats the
// outcome as a worker does. pick chooses among the n jobs, oldest first. The error is the database's, not do's.
func (s *Store) Step(ctx context.Context, pick func(n int) int, do func(context.Context, Job) error) (ran bool, err error) {
	var job *river.Job[Job]
	err = s.transact(ctx, func(tx *sql.Tx) error {
		ids, err := column[int64](tx.QueryContext(ctx, `SELECT id FROM river_job WHERE `+notStarted+` ORDER BY id`))
		if err != nil || len(ids) == 0 {
			return err
		}
		id := ids[pick(len(ids))]
		if _, err = tx.ExecContext(ctx, `UPDATE river_job SET state = 'running', attempt = attempt + 1 WHERE id = $1`, id); err == nil {
			job, err = s.jobRow(ctx, tx, id)
		}
		return err
	})
	if err != nil || job == nil {
		return false, wrap("take job", err)
	}
	return true, wrap("end job", s.worker.run(ctx, job, do))
}
