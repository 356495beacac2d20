package queue

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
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
				defer q.awaitStop()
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

// awaitStop does not outwait a database that is away. What stays marked as running is rescued.
func (q *Queue) awaitStop() {
	select {
	case <-q.client.Stopped():
	case <-time.After(stopTimeout + sqldb.AnswerTimeout):
	}
}

// supervise runs a job for as long as this server counts as present, and hands it back at once if it is interrupted.
func (q *Queue) supervise(ctx context.Context, row *rivertype.JobRow, work func(context.Context) error) error {
	defer q.running.add(row.ID)()
	present, leave, err := q.db.Enter(ctx)
	if err != nil {
		return river.JobSnooze(time.Second)
	}
	err = work(present)
	leave()
	cutOff := errors.Is(context.Cause(present), sqldb.ErrCutOff)
	if job := (Job{}); cutOff && json.Unmarshal(row.EncodedArgs, &job) == nil {
		q.running.doubt(job)
	}
	if err != nil && (cutOff || errors.Is(ctx.Err(), context.Canceled)) {
		return river.JobSnooze(0)
	}
	return err
}

// handle is what River calls for each job. It returns an error only if the job's row is still there, to be run again.
func (q *Queue) handle(ctx context.Context, job *river.Job[Job]) error {
	ctx = sqldb.Yielding(ctx)
	aside, err := q.standAside(ctx, job)
	if err == nil && !aside {
		err = q.run(ctx, job, q.do)
	}
	if err == nil {
		return nil
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		q.logFor(job.Args).WarnContext(ctx, "job will be retried", "error", err, "in", firstRetry)
	}
	return river.JobSnooze(firstRetry)
}

func (q *Queue) logFor(job Job) *slog.Logger {
	return q.log.With("delivery", job.Delivery, "repo", job.Repo.Name, "subject", job.Subject)
}
