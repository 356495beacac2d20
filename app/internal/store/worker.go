package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
)

// ErrUnfinished is what a job returns to be run again shortly, though nothing has gone wrong.
var ErrUnfinished = errors.New("waiting for GitHub")

var errPanic = errors.New("panic")

const (
	jobTimeout  = 10 * time.Minute
	stopTimeout = 5 * time.Second
	firstRetry  = time.Second
	// giveUpAfter ends jobs that can never finish, such as those of a deleted repository.
	giveUpAfter = 7 * 24 * time.Hour
)

func queueConfig(w *worker, log *slog.Logger) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	return &river.Config{
		Workers:           workers,
		Queues:            map[string]river.QueueConfig{promptQueue: {MaxWorkers: promptWorkers}, sharedQueue: {MaxWorkers: sharedWorkers}},
		Logger:            log,
		FetchCooldown:     5 * time.Millisecond,
		FetchPollInterval: 250 * time.Millisecond,
		JobTimeout:        jobTimeout,
		SoftStopTimeout:   stopTimeout,
	}
}

// A worker ends each job itself, by deleting it and queueing what is left to do in one transaction. River
// would record the end up to 250 ms late, keep the row, and retry a few times and soon hours apart.
type worker struct {
	river.WorkerDefaults[Job]
	store *Store
	do    func(context.Context, Job) error
	log   *slog.Logger
	// waitLogged is the end, in Unix milliseconds, of the last logged Wait that was for one job only.
	waitLogged atomic.Int64
}

// Work returns an error only if the job's row is still there, for River to run again.
func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	ctx = yielding(ctx)
	aside, err := w.store.standAside(ctx, job)
	if err == nil && !aside {
		err = w.run(ctx, job, w.do)
	}
	if err == nil {
		return nil
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		w.logFor(job.Args).WarnContext(ctx, "job will be retried", "error", err, "in", firstRetry)
	}
	return river.JobSnooze(firstRetry)
}

// run does a job and records what came of it. Its error is the database's.
func (w *worker) run(ctx context.Context, job *river.Job[Job], do func(context.Context, Job) error) error {
	outcome := contain(func() error { return do(ctx, job.Args) })
	stopping := errors.Is(ctx.Err(), context.Canceled)
	ctx = context.WithoutCancel(ctx)
	wait, waits := errors.AsType[Wait](outcome)
	if waits {
		if err := w.obey(ctx, job.Args, wait); err != nil {
			return err
		}
	}
	return w.store.transactIn(ctx, job.Args.Repo.ID, func(tx *sql.Tx) error {
		t, err := w.store.remove(ctx, tx, job)
		switch {
		case err != nil || t == nil || outcome == nil:
			return err
		case waits:
			t.asked = later(t.asked, wait.Until)
			t.due = later(wait.Until, time.Now().Add(firstRetry))
		case !stopping:
			var again bool
			if t.due, again = w.retryAt(ctx, *t, outcome); !again {
				return nil
			}
		}
		t.retries++
		return w.store.place(ctx, tx, *t)
	})
}

// retryAt logs a job's failure and says when to try again, if ever. A panic is our own fault, which an upgrade may mend.
func (w *worker) retryAt(ctx context.Context, t ticket, failure error) (due time.Time, again bool) {
	log, age := w.logFor(t.job).With("error", failure), time.Since(t.asked)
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

func (w *worker) logFor(job Job) *slog.Logger {
	return w.log.With("delivery", job.Delivery, "repo", job.Repo.Name, "subject", job.Subject)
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
func (s *Store) remove(ctx context.Context, tx *sql.Tx, fetched *river.Job[Job]) (*ticket, error) {
	var ours bool
	err := tx.QueryRowContext(ctx, `UPDATE river_job SET attempt = attempt WHERE id = $1 RETURNING state = 'running' AND attempt = $2`,
		fetched.ID, fetched.Attempt).Scan(&ours)
	if err != nil {
		return nil, optional(err)
	}
	job := fetched
	if !ours {
		if job, err = s.jobRow(ctx, tx, job.ID); err != nil {
			return nil, err
		}
	}
	var metadata struct{ Snoozes int }
	asked := job.CreatedAt.UnixMilli()
	if _, err := tx.ExecContext(ctx, `DELETE FROM river_job WHERE id = $1`, job.ID); err != nil {
		return nil, err
	}
	err = errors.Join(json.Unmarshal(job.Metadata, &metadata),
		optional(tx.QueryRowContext(ctx, `DELETE FROM queued WHERE job_id = $1 RETURNING asked`, job.ID).Scan(&asked)))
	if err == nil {
		err = s.callNext(ctx, tx, job.ID)
	}
	t := ticket{job: job.Args, asked: time.UnixMilli(asked), due: time.Now(), retries: metadata.Snoozes}
	if err != nil || ours {
		return &t, err
	}
	// It was taken back while it ran, in the belief that its server had died, and events may have merged into it since.
	return nil, s.place(ctx, tx, t)
}
