package queue

import (
	"context"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// Step is for simulations, in place of Work. It runs one waiting job, whatever its time or lane, and treats the
// outcome as a worker does. pick chooses among the n jobs, oldest first. The error is the database's, not do's.
// Steps may overlap: they call pick one at a time, and never run the same job.
func (q *Queue) Step(ctx context.Context, pick func(n int) int, do func(context.Context, Job) error) (ran bool, err error) {
	var job *river.Job[Job]
	err = q.db.Transact(ctx, func(tx *sqldb.Tx) error {
		ids, err := sqldb.Column[int64](ctx, tx, `SELECT job_id FROM queued WHERE NOT started ORDER BY arrival, job_id`)
		if err != nil || len(ids) == 0 {
			return err
		}
		id := ids[pick(len(ids))]
		if err = tx.Exec(ctx, `UPDATE queued SET started = TRUE, behind = 0 WHERE job_id = $1`, id); err == nil {
			job, err = q.stored(ctx, tx, id)
		}
		return err
	})
	if err != nil || job == nil {
		return false, sqldb.Wrap("take job", err)
	}
	return true, sqldb.Wrap("end job", q.run(ctx, job, do))
}
