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

// Backlog measures the queue of all replicas.
func (q *Queue) Backlog(ctx context.Context) (Backlog, error) {
	var jobs int
	var first int64
	now := time.Now().UnixMilli()
	err := q.db.QueryRow(ctx, `
		SELECT COUNT(*), COALESCE(MIN(due), $1) FROM queued
		WHERE due <= $1 AND NOT started AND installation NOT IN (SELECT installation FROM pauses WHERE ends_at > $1)`, now).Scan(&jobs, &first)
	if err != nil {
		return Backlog{}, sqldb.Wrap("measure backlog", err)
	}
	return Backlog{Jobs: jobs, Oldest: time.Duration(now-first) * time.Millisecond}, nil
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
