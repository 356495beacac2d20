package queue

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

const (
	jobTimeout  = 10 * time.Minute
	stopTimeout = 5 * time.Second
)

// Work passes queued jobs to do until ctx ends. Those under way then get a few seconds, and the rest
// go back to the queue. A job for which do returns an error is tried again. Call Work at most once.
func (q *Queue) Work(ctx context.Context, do func(context.Context, Job) error) error {
	q.do = do
	if err := q.db.Claim(ctx); err != nil {
		return sqldb.Wrap("start job queue", err)
	}
	ticker := time.NewTicker(rescueInterval)
	defer ticker.Stop()
	for started := false; ctx.Err() == nil; {
		err := sqldb.Wrap("resume interrupted jobs", q.rescue(ctx))
		if err == nil && !started {
			err = sqldb.Wrap("start job queue", q.client.Start(ctx))
			if started = err == nil; started {
				defer q.awaitStop(ctx, q.direct.open(ctx))
			}
		}
		if err != nil && ctx.Err() == nil {
			q.log.WarnContext(ctx, "job queue will be tried again", "error", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	return nil
}

// awaitStop queues again the jobs that do not stop when told to, which would otherwise pass for crashed.
// It does not outwait a database that is away.
func (q *Queue) awaitStop(ctx context.Context, directStopped <-chan struct{}) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout+sqldb.AnswerTimeout)
	defer cancel()
	late := time.After(stopTimeout + time.Second)
	for _, stopped := range []<-chan struct{}{q.client.Stopped(), directStopped} {
		select {
		case <-stopped:
		case <-late:
			if err := q.reclaim(ctx, func(int64) bool { return false }); err != nil {
				q.log.WarnContext(ctx, "unfinished jobs are left to the next start", "error", err)
			}
			return
		}
	}
}

// handle is a worker's whole dealing with a job. If the database fails it, the job keeps its ticket and comes again.
func (q *Queue) handle(ctx context.Context, job *river.Job[Job]) error {
	q.running.active.Store(job.ID, true)
	defer q.running.active.Delete(job.ID)
	switch err := q.attend(sqldb.Yielding(ctx), job); {
	case err == nil:
		return nil
	case errors.Is(err, sqldb.ErrCutOff) || errors.Is(ctx.Err(), context.Canceled):
		return river.JobSnooze(0)
	default:
		q.logFor(job.Args).WarnContext(ctx, "job will be retried", "error", err, "in", firstRetry)
		return river.JobSnooze(firstRetry)
	}
}

// attend runs a job if it is its turn, and for as long as this server counts as present.
func (q *Queue) attend(ctx context.Context, job *river.Job[Job]) error {
	leaveRoom, err := q.enterRoom(ctx, job)
	if err != nil {
		return err
	}
	defer leaveRoom()
	present, leave, err := q.db.Enter(ctx)
	if err != nil {
		return err
	}
	started, err := q.start(present, job)
	if started {
		err = q.run(present, job, q.do)
	}
	leave()
	if started && errors.Is(context.Cause(present), sqldb.ErrCutOff) {
		q.running.cutOff(job.Args)
	}
	return err
}

func (q *Queue) logFor(job Job) *slog.Logger {
	return q.log.With("delivery", job.Delivery, "repo", job.Repo.Name, "subject", job.Subject)
}
