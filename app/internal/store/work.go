package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Work passes queued jobs to do until ctx ends. Those under way then get a few seconds, and the rest
// go back to the queue. A job for which do returns an error is tried again. Call Work at most once.
func (s *Store) Work(ctx context.Context, do func(context.Context, Job) error) error {
	s.worker.do = do
	if err := s.db.peers.claim(ctx); err != nil {
		return wrap("start job queue", err)
	}
	ticker := time.NewTicker(rescueInterval)
	defer ticker.Stop()
	for started := false; ctx.Err() == nil; {
		err := wrap("resume interrupted jobs", s.rescue(ctx))
		if err == nil && !started {
			err = wrap("start job queue", s.queue.Start(ctx))
			if started = err == nil; started {
				defer s.awaitStop()
			}
		}
		if err != nil && ctx.Err() == nil {
			s.log.WarnContext(ctx, "job queue will be tried again", "error", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	return nil
}

// awaitStop does not outwait a database that is away. What stays marked as running is rescued.
func (s *Store) awaitStop() {
	select {
	case <-s.queue.Stopped():
	case <-time.After(stopTimeout + answerTimeout):
	}
}

// supervise runs a job for as long as this server counts as present, and hands it back at once if it is interrupted.
func (s *Store) supervise(ctx context.Context, row *rivertype.JobRow, work func(context.Context) error) error {
	defer s.running.add(row.ID)()
	present, leave, err := s.db.peers.enter(ctx)
	if err != nil {
		return river.JobSnooze(time.Second)
	}
	err = work(present)
	leave()
	cutOff := errors.Is(context.Cause(present), errCutOff)
	if job := (Job{}); cutOff && json.Unmarshal(row.EncodedArgs, &job) == nil {
		s.running.doubt(job)
	}
	if err != nil && (cutOff || errors.Is(ctx.Err(), context.Canceled)) {
		return river.JobSnooze(0)
	}
	return err
}
