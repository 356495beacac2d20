package queue

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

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

// run does a job that has started. It then takes the job's ticket and queues what is left to do, in one transaction.
// River's own retries would not merge with new events, nor change their lane. The error is the database's.
func (q *Queue) run(ctx context.Context, job *river.Job[Job], do func(context.Context, Job) error) (err error) {
	if job.Queue == suspectQueue {
		if job.Args.Crashes, job.Args.IsHopeless, err = q.crashesOf(ctx, job.Args); err != nil {
			return err
		}
	}
	var outcome error
	if !job.Args.IsHopeless || job.Args.Crashes < dropAtCrashes {
		outcome = contain(func() error { return do(ctx, job.Args) })
	}
	stopping := errors.Is(ctx.Err(), context.Canceled)
	ctx = context.WithoutCancel(ctx)
	wait, waits := errors.AsType[Wait](outcome)
	if waits {
		if err := q.obey(ctx, job.Args, wait); err != nil {
			return err
		}
	}
	return q.db.TransactIn(ctx, job.Args.Repo.ID, func(tx *sqldb.Tx) error {
		t, err := q.takeOwn(ctx, tx, job)
		switch {
		case err != nil || t == nil:
			return err
		case outcome == nil && job.Args.IsHopeless:
			q.logFor(job.Args).ErrorContext(ctx, "job given up: the server keeps dying while it runs",
				"crashes", job.Args.Crashes, "head", job.Args.Head, "task", job.Args.Task)
			return nil
		case outcome == nil && job.Args.Crashes > 0:
			return acquit(ctx, tx, job.Args)
		case outcome == nil:
			return nil
		case waits:
			t.asked = later(t.asked, wait.Until)
			t.due = later(wait.Until, time.Now().Add(firstRetry))
		case !stopping:
			var again bool
			if t.due, again = q.retryAt(ctx, *t, outcome); !again {
				return nil
			}
		}
		t.arrival = 0
		return q.place(ctx, tx, *t)
	})
}

// takeOwn takes the ticket of a worker's own job. River ends those that it handed out, and the others are withdrawn.
func (q *Queue) takeOwn(ctx context.Context, tx *sqldb.Tx, job *river.Job[Job]) (*ticket, error) {
	if job.State == rivertype.JobStateRunning {
		return q.takeTicket(ctx, tx, job.ID, job.Args)
	}
	return q.take(ctx, tx, job.ID)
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
