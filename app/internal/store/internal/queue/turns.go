package queue

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// lookAgainAfter is the longest that a job waits behind another before it checks whether that still runs.
const lookAgainAfter = 30 * time.Second

// standAside queues a fetched job again if its installation is paused, or if an older job is at work on the same
// subject or commit. That only spares a worker the wait: it is locks that keep jobs apart.
func (q *Queue) standAside(ctx context.Context, job *river.Job[Job]) (aside bool, err error) {
	if paused, leader, err := obstacles(ctx, q.db, job); err != nil || !paused && leader == 0 {
		return false, err
	}
	err = q.db.TransactIn(ctx, job.Args.Repo.ID, func(tx *sqldb.Tx) error {
		// A leader that still runs now will find this job behind it, since their repository has one writer at a time.
		paused, leader, err := obstacles(ctx, tx, job)
		if aside = paused || leader != 0; err != nil || !aside {
			return err
		}
		t, err := q.remove(ctx, tx, job)
		if err != nil || t == nil {
			return err
		}
		if !paused {
			t.behind, t.due = leader, time.Now().Add(lookAgainAfter)
		}
		return q.place(ctx, tx, *t)
	})
	return aside, err
}

// obstacles returns whether a job's installation is paused, and the oldest job in its way or 0.
func obstacles(ctx context.Context, db sqldb.Querier, job *river.Job[Job]) (paused bool, leader int64, err error) {
	// "+ 0" has the search start from the few running jobs, and not from all older ones.
	err = db.QueryRow(ctx, `SELECT
		EXISTS (SELECT 1 FROM pauses WHERE installation = $2 AND ends_at > $3),
		COALESCE((
			SELECT MIN(id + 0) FROM river_job WHERE state = 'running' AND id + 0 < $1 AND (
				SELECT other.likeness = own.likeness OR other.repo_id = own.repo_id AND other.head = own.head AND own.head <> ''
				FROM queued AS own, queued AS other WHERE own.job_id = $1 AND other.job_id = id)), 0)`,
		job.ID, job.Args.Repo.Installation, time.Now().UnixMilli()).Scan(&paused, &leader)
	return paused, leader, err
}

// callNext makes due the first of the jobs that wait behind one that has ended, and puts the others behind that.
func (q *Queue) callNext(ctx context.Context, tx *sqldb.Tx, ended int64) error {
	line, err := sqldb.Column[int64](ctx, tx, `SELECT job_id FROM queued WHERE behind = $1 AND behind <> 0 ORDER BY lane, job_id`, ended)
	if err != nil {
		return err
	}
	for _, next := range line {
		called, err := tx.Change(ctx,
			`UPDATE river_job SET state = 'available', scheduled_at = created_at WHERE id = $1 AND `+notStarted, next)
		if err != nil {
			return err
		} else if !called {
			continue // it has tired of waiting
		}
		var l lane
		err = tx.QueryRow(ctx, `UPDATE queued SET behind = 0, due = asked WHERE job_id = $1 RETURNING lane`, next).Scan(&l)
		if err == nil {
			err = tx.Exec(ctx, `UPDATE queued SET behind = $2 WHERE behind = $1 AND behind <> 0`, ended, next)
		}
		if err != nil {
			return err
		}
		return q.wakeWorkers(ctx, tx, l)
	}
	return nil
}
