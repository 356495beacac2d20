package store

import (
	"context"
	"time"
)

// A Backlog is the jobs that are due and have not started. Those of a paused installation are not due.
type Backlog struct {
	Jobs int
	// Oldest is how long the first of them has been due.
	Oldest time.Duration
}

// Backlog measures the queue of all replicas. It reads an index only, one lane at a time.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	const due = ` FROM river_job WHERE state = 'available' AND queue = $1 AND priority = $2 AND scheduled_at <= $3`
	var backlog Backlog
	now := time.Now()
	for l := range laneBackground + 1 {
		var jobs int
		first := now
		err := s.db.QueryRowContext(ctx, `SELECT scheduled_at, (SELECT COUNT(*)`+due+`)`+due+` ORDER BY scheduled_at LIMIT 1`,
			l.queue(), l.priority(), riverTime(now)).Scan(&first, &jobs)
		if optional(err) != nil {
			return Backlog{}, wrap("measure backlog", err)
		}
		backlog.Jobs, backlog.Oldest = backlog.Jobs+jobs, max(backlog.Oldest, now.Sub(first))
	}
	return backlog, nil
}
