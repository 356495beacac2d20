package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// ErrUnfinished is what a job returns to be run again shortly, though nothing has gone wrong.
var ErrUnfinished = errors.New("waiting for GitHub")

var errPanic = errors.New("panic")

const (
	firstRetry = time.Second
	// giveUpAfter ends jobs that can never finish, such as those of a deleted repository.
	giveUpAfter = 7 * 24 * time.Hour
)

// run does a job and ends it, by deleting it and queueing what is left to do in one transaction. River would record
// the end up to 250 ms late, keep the row, and retry a few times and soon hours apart. The error is the database's.
func (q *Queue) run(ctx context.Context, job *river.Job[Job], do func(context.Context, Job) error) error {
	outcome := contain(func() error { return do(ctx, job.Args) })
	stopping := errors.Is(ctx.Err(), context.Canceled)
	ctx = context.WithoutCancel(ctx)
	wait, waits := errors.AsType[Wait](outcome)
	if waits {
		if err := q.obey(ctx, job.Args, wait); err != nil {
			return err
		}
	}
	return q.db.TransactIn(ctx, job.Args.Repo.ID, func(tx *sqldb.Tx) error {
		t, err := q.remove(ctx, tx, job)
		switch {
		case err != nil || t == nil || outcome == nil:
			return err
		case waits:
			t.asked = later(t.asked, wait.Until)
			t.due = later(wait.Until, time.Now().Add(firstRetry))
		case !stopping:
			var again bool
			if t.due, again = q.retryAt(ctx, *t, outcome); !again {
				return nil
			}
		}
		t.retries++
		return q.place(ctx, tx, *t)
	})
}

// retryAt logs a job's failure and says when to try again, if ever. A panic is our own fault, which an upgrade may mend.
func (q *Queue) retryAt(ctx context.Context, t ticket, failure error) (due time.Time, again bool) {
	log, age := q.logFor(t.job).With("error", failure), time.Since(t.asked)
	delay := retryDelay(age)
	switch {
	case errors.Is(failure, errPanic):
		log.ErrorContext(ctx, "job will be retried", "in", delay.Round(time.Second))
	case age > giveUpAfter:
		log.ErrorContext(ctx, "job abandoned")
		return time.Time{}, false
	case !errors.Is(failure, ErrUnfinished):
		log.WarnContext(ctx, "job will be retried", "in", delay.Round(time.Second))
	}
	return time.Now().Add(delay), true
}

// contain turns a panic into an error.
func contain(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
		}
	}()
	return do()
}

// retryDelay grows with the age of a job, so that recovery takes a fraction of the outage, and a job
// that can never finish spends little of the rate limit.
func retryDelay(age time.Duration) time.Duration {
	return max(firstRetry, min(age/4, time.Minute), min(age/60, time.Hour))
}

// remove deletes a job that has been fetched, lets the next in line go, and returns a ticket with which to queue it again.
// The ticket is nil if that has been seen to.
func (q *Queue) remove(ctx context.Context, tx *sqldb.Tx, fetched *river.Job[Job]) (*ticket, error) {
	var ours bool
	err := tx.QueryRow(ctx, `UPDATE river_job SET attempt = attempt WHERE id = $1 RETURNING state = 'running' AND attempt = $2`,
		fetched.ID, fetched.Attempt).Scan(&ours)
	if err != nil {
		return nil, sqldb.Optional(err)
	}
	job := fetched
	if !ours {
		if job, err = q.jobRow(ctx, tx, job.ID); err != nil {
			return nil, err
		}
	}
	var metadata struct{ Snoozes int }
	asked := job.CreatedAt.UnixMilli()
	if err := tx.Exec(ctx, `DELETE FROM river_job WHERE id = $1`, job.ID); err != nil {
		return nil, err
	}
	err = errors.Join(json.Unmarshal(job.Metadata, &metadata),
		sqldb.Optional(tx.QueryRow(ctx, `DELETE FROM queued WHERE job_id = $1 RETURNING asked`, job.ID).Scan(&asked)))
	if err == nil {
		err = q.callNext(ctx, tx, job.ID)
	}
	t := ticket{job: job.Args, asked: time.UnixMilli(asked), due: time.Now(), retries: metadata.Snoozes}
	if err != nil || ours {
		return &t, err
	}
	// It was taken back while it ran, in the belief that its server had died, and events may have merged into it since.
	return nil, q.place(ctx, tx, t)
}
