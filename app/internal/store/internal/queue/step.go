package queue

import (
	"context"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// Step is for simulations, in place of Work. It runs one waiting job, whatever its time or lane, and treats the
// outcome as a worker does. pick chooses among the n jobs, oldest first. The error is the database's, not do's.
func (q *Queue) Step(ctx context.Context, pick func(n int) int, do func(context.Context, Job) error) (ran bool, err error) {
	var job *river.Job[Job]
	err = q.db.Transact(ctx, func(tx *sqldb.Tx) error {
		ids, err := sqldb.Column[int64](ctx, tx, `SELECT id FROM river_job WHERE `+notStarted+` ORDER BY id`)
		if err != nil || len(ids) == 0 {
			return err
		}
		id := ids[pick(len(ids))]
		if err = tx.Exec(ctx, `UPDATE river_job SET state = 'running', attempt = attempt + 1 WHERE id = $1`, id); err == nil {
			job, err = q.jobRow(ctx, tx, id)
		}
		return err
	})
	if err != nil || job == nil {
		return false, sqldb.Wrap("take job", err)
	}
	return true, sqldb.Wrap("end job", q.run(ctx, job, do))
}
