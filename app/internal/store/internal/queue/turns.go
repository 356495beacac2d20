package queue

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// lookAgainAfter is the longest that a job waits behind another before it checks whether that still runs.
const lookAgainAfter = 30 * time.Second

// start marks a job as started, after which nothing merges into it. It queues the job again instead if its installation
// is paused, or if another is at work on the same subject or commit. That spares a worker the wait, and lets
// a burst of events merge meanwhile: it is locks that keep jobs apart.
func (q *Queue) start(ctx context.Context, job *river.Job[Job]) (started bool, err error) {
	const (
		paused  = `EXISTS (SELECT 1 FROM pauses WHERE installation = $3 AND ends_at > $4)`
		leaders = `FROM queued AS other WHERE other.started AND other.repo_id = $2 AND other.job_id <> $1
			AND (other.likeness = queued.likeness OR other.head = queued.head AND other.head <> '')`
	)
	repo := job.Args.Repo
	err = q.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		var leader int64
		err := tx.QueryRow(ctx, `
			UPDATE queued SET behind = 0, started = NOT `+paused+` AND NOT EXISTS (SELECT 1 `+leaders+`) WHERE job_id = $1
			RETURNING started, CASE WHEN started OR `+paused+` THEN 0 ELSE (SELECT MIN(other.arrival) `+leaders+`) END`,
			job.ID, repo.ID, repo.Installation, time.Now().UnixMilli()).Scan(&started, &leader)
		if err != nil || started {
			return sqldb.Optional(err)
		}
		t, err := q.takeOwn(ctx, tx, job)
		if err != nil || t == nil {
			return err
		}
		if leader != 0 {
			t.behind, t.due = leader, time.Now().Add(lookAgainAfter)
		}
		return q.place(ctx, tx, *t)
	})
	return started && err == nil, err
}

// callNext makes due the first of the jobs that wait behind one that has ended, and puts the others behind that.
func (q *Queue) callNext(ctx context.Context, tx *sqldb.Tx, ended int64) error {
	const inLine = `WHERE behind = $1 AND behind <> 0`
	var next int64
	// "+ 0" keeps the search to the index of the few that wait.
	if err := tx.QueryRow(ctx, `SELECT job_id FROM queued `+inLine+` ORDER BY lane + 0, arrival LIMIT 1`, ended).Scan(&next); err != nil {
		return sqldb.Optional(err)
	}
	t, err := q.take(ctx, tx, next)
	if err != nil || t == nil {
		return err
	}
	if err := tx.Exec(ctx, `UPDATE queued SET behind = $2 `+inLine, ended, t.arrival); err != nil {
		return err
	}
	t.behind, t.due = 0, t.asked
	return q.place(ctx, tx, *t)
}
