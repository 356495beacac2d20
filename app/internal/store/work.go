package store

import (
	"context"
)

// Work passes queued jobs to do until ctx ends, then waits briefly for those under way.
// A job for which do returns an error is tried again. Call Work at most once.
func (s *Store) Work(ctx context.Context, do func(context.Context, Job) error) error {
	s.worker.do = do
	// A SQLite database has one server, so a job marked as running was cut off by a crash.
	_, err := s.db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`)
	if err == nil {
		err = s.queue.Start(ctx)
	}
	switch {
	case err == nil:
		<-s.queue.Stopped()
	case ctx.Err() == nil:
		return wrap("start job queue", err)
	}
	return nil
}
