package queue

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Backlog is the jobs that are due and have not started. Those of a paused installation are not due.
type Backlog struct {
	Jobs int
	// Oldest is how long the first of them has been due.
	Oldest time.Duration
}

// Backlog measures the queue of all replicas. It reads an index only, one lane at a time.
func (q *Queue) Backlog(ctx context.Context) (Backlog, error) {
	const due = ` FROM river_job WHERE state = 'available' AND queue = $1 AND priority = $2 AND scheduled_at <= $3`
	var backlog Backlog
	now := time.Now()
	for l := range laneBackground + 1 {
		var jobs int
		first := now
		err := q.db.QueryRow(ctx, `SELECT scheduled_at, (SELECT COUNT(*)`+due+`)`+due+` ORDER BY scheduled_at LIMIT 1`,
			l.queue(), l.priority(), riverTime(now)).Scan(&first, &jobs)
		if sqldb.Optional(err) != nil {
			return Backlog{}, sqldb.Wrap("measure backlog", err)
		}
		backlog.Jobs, backlog.Oldest = backlog.Jobs+jobs, max(backlog.Oldest, now.Sub(first))
	}
	return backlog, nil
}

// Underway returns the commits that have a job which is due or running.
func (q *Queue) Underway(ctx context.Context, repo int64) (map[string]bool, error) {
	heads, err := sqldb.Column[string](ctx, q.db, `SELECT head FROM queued WHERE repo_id = $1 AND due <= $2`, repo, time.Now().UnixMilli())
	underway := map[string]bool{}
	for _, head := range heads {
		underway[head] = true
	}
	return underway, sqldb.Wrap("read queue", err)
}

// Outstanding reports whether a repository has jobs, waiting or running, other than background ones.
func Outstanding(ctx context.Context, tx *sqldb.Tx, repo gate.Repo) (bool, error) {
	return sqldb.Exists(ctx, tx, `FROM queued WHERE lane IN (0, 1, 2, 3) AND installation = $1 AND repo_id = $2`, repo.Installation, repo.ID)
}
