package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A ticket is a job with its place in the queue. Only a transaction that may write in the job's repository changes one.
type ticket struct {
	job  Job
	lane lane
	// arrival is the first id that the job had, or 0 for a new one.
	arrival int64
	// asked is when the work was last asked for, and due when it may start.
	asked, due time.Time
	// behind is the arrival of the job whose end makes this one due at once, or 0.
	behind int64
	// suspect says that a server has died while it ran such a job.
	suspect bool
	// started says that the job was running when its ticket was taken.
	started bool
}

// place puts a ticket in the queue. Its cost does not grow with the queue.
func (q *Queue) place(ctx context.Context, tx *sqldb.Tx, t ticket) error {
	likeness, err := likenessOf(t.job)
	if err != nil {
		return err
	}
	load, err := loadFor(ctx, tx, t.job, likeness)
	if err != nil {
		return err
	}
	t.due = later(t.due, load.pausedUntil)
	t.lane = load.laneOf(t)
	if load.like != 0 {
		if t, err = q.merge(ctx, tx, load.like, t); err != nil {
			return err
		}
	}
	t.suspect = load.crashed
	id, err := q.insert(ctx, tx, t)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `
		INSERT INTO queued (job_id, installation, repo_id, head, likeness, lane, behind, asked, due, arrival)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		id, t.job.Repo.Installation, t.job.Repo.ID, t.job.Head, likeness, t.lane, t.behind, t.asked.UnixMilli(), t.due.UnixMilli(), cmp.Or(t.arrival, id))
}

// take withdraws a job, whatever its state, and returns its ticket, or nil if that has been taken.
func (q *Queue) take(ctx context.Context, tx *sqldb.Tx, id int64) (*ticket, error) {
	job, err := q.withdraw(ctx, tx, id)
	if errors.Is(err, rivertype.ErrNotFound) {
		return nil, tx.Exec(ctx, `DELETE FROM queued WHERE job_id = $1`, id)
	} else if err != nil {
		return nil, err
	}
	return q.takeTicket(ctx, tx, id, job.Args)
}

// takeTicket is take for a job that River has handed to this worker, and will end. If the job had started, the next in line goes.
func (q *Queue) takeTicket(ctx context.Context, tx *sqldb.Tx, id int64, job Job) (*ticket, error) {
	t := ticket{job: job}
	var asked, due int64
	err := tx.QueryRow(ctx, `DELETE FROM queued WHERE job_id = $1 RETURNING lane, arrival, asked, due, behind, started`, id).
		Scan(&t.lane, &t.arrival, &asked, &due, &t.behind, &t.started)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	t.asked, t.due = time.UnixMilli(asked), time.UnixMilli(due)
	if err == nil && t.started {
		err = q.callNext(ctx, tx, t.arrival)
	}
	return &t, err
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
