package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Sweep is how far a protected branch's changes have been passed on to the open pull requests.
type Sweep struct {
	// Tip and Cleared are the branch's tip and cleared tip at that time.
	Tip, Cleared string
}

// LastSweep returns the latest sweep of a protected branch. Before any, that is its first cleared tip.
func (s *Store) LastSweep(ctx context.Context, repo int64, branch string) (last Sweep, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT COALESCE(swept_tip, first_tip), COALESCE(swept_cleared, first_tip) FROM branches WHERE repo_id = $1 AND branch = $2`,
		repo, branch).Scan(&last.Tip, &last.Cleared)
	return last, sqldb.Wrap("read last sweep", err)
}

// SaveSweep records a sweep whose jobs are queued.
func (s *Store) SaveSweep(ctx context.Context, repo int64, branch string, sweep Sweep) error {
	err := s.db.ExecIn(ctx, repo, `UPDATE branches SET swept_tip = $3, swept_cleared = $4 WHERE repo_id = $1 AND branch = $2`,
		repo, branch, sweep.Tip, sweep.Cleared)
	return sqldb.Wrap("store sweep", err)
}

// SweepJob returns the job that follows a move of a protected branch, or of its cleared tip.
func SweepJob(repo gate.Repo, branch string) Job {
	return Job{Task: TaskSweep, Repo: repo, Subject: gate.NewSubject(gate.PushKind, branch)}
}
