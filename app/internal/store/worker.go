package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// ErrUnfinished is what a job returns to be run again shortly, though nothing has gone wrong.
var ErrUnfinished = errors.New("waiting for GitHub")

const (
	concurrentJobs = 16
	jobTimeout     = 10 * time.Minute
	stopTimeout    = 5 * time.Second
	firstRetry     = time.Second
	slowestRetry   = time.Minute
	// giveUpAfter ends jobs that can never finish, such as those of a deleted repository.
	giveUpAfter = 7 * 24 * time.Hour
)

func queueConfig(w *worker, log *slog.Logger) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	return &river.Config{
		Workers:           workers,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: concurrentJobs}},
		Logger:            log,
		FetchCooldown:     5 * time.Millisecond,
		FetchPollInterval: 250 * time.Millisecond,
		JobTimeout:        jobTimeout,
		SoftStopTimeout:   stopTimeout,
	}
}

type worker struct {
	river.WorkerDefaults[Job]
	store *Store
	do    func(context.Context, Job) error
	log   *slog.Logger
}

// Work snoozes a job that fails, since River's own retries are few and soon hours apart.
func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	err := w.do(ctx, job.Args)
	if err == nil {
		// Left to itself, River records completions in batches, up to 250 ms late.
		return w.store.transact(ctx, func(tx *sql.Tx) error { return w.store.complete(ctx, tx, job) })
	}
	log := w.log.With("delivery", job.Args.Delivery, "repo", job.Args.Repo.Name, "subject", job.Args.Subject, "error", err)
	age := min(time.Since(job.CreatedAt), time.Since(job.Args.Due))
	if age > giveUpAfter {
		log.ErrorContext(ctx, "job abandoned")
		return river.JobCancel(err)
	}
	delay := retryDelay(age)
	if !errors.Is(err, ErrUnfinished) {
		log.WarnContext(ctx, "job will be retried", "in", delay.Round(time.Second))
	}
	return river.JobSnooze(delay)
}

// retryDelay grows with the age of a job, so that recovery takes a fraction of the outage.
func retryDelay(age time.Duration) time.Duration {
	return min(max(age/4, firstRetry), slowestRetry)
}
