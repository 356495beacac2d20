package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Branch is what is known of one of a repository's own branches.
type Branch struct {
	// Seen is false if nothing is.
	Seen bool
	// Origin is where the branch was before the first push that was delivered. If that push created it, CreatedAs is its commit.
	Origin, CreatedAs string
	// First and Cleared are the first cleared tip and the present one. Only a protected branch has them.
	First, Cleared string
}

func addOrigin(ctx context.Context, tx *sqldb.Tx, repo int64, push Push, after string) error {
	if push.Before != "" {
		after = ""
	}
	return tx.Exec(ctx, `INSERT INTO branches (repo_id, branch, origin, created_as) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		repo, push.Branch, push.Before, after)
}

// Branch returns what is known of a branch.
func (s *Store) Branch(ctx context.Context, repo int64, name string) (Branch, error) {
	fields := func(b *Branch) []any { return []any{&b.Origin, &b.CreatedAs, &b.First, &b.Cleared} }
	branch, seen, err := sqldb.First(ctx, s.db, fields,
		`SELECT origin, created_as, first_tip, cleared_tip FROM branches WHERE repo_id = $1 AND branch = $2`, repo, name)
	branch.Seen = seen
	return branch, sqldb.Wrap("read branch", err)
}

// ForgetOrigin is for a branch that is not protected, so that it starts afresh if it ever is. A cleared tip is never forgotten.
func (s *Store) ForgetOrigin(ctx context.Context, repo int64, name string) error {
	err := s.db.ExecIn(ctx, repo, `DELETE FROM branches WHERE repo_id = $1 AND branch = $2 AND cleared_tip = ''`, repo, name)
	return sqldb.Wrap("forget branch", err)
}

// ClearedBranches returns the names of the branches that have a cleared tip.
func (s *Store) ClearedBranches(ctx context.Context, repo int64) ([]string, error) {
	names, err := sqldb.Column[string](ctx, s.db, `SELECT branch FROM branches WHERE repo_id = $1 AND cleared_tip <> '' ORDER BY branch`, repo)
	return names, sqldb.Wrap("read branches", err)
}

// ClearedTips returns the present cleared tips of a repository's branches.
func (s *Store) ClearedTips(ctx context.Context, repo int64) ([]string, error) {
	tips, err := sqldb.Column[string](ctx, s.db,
		`SELECT cleared_tip FROM branches WHERE repo_id = $1 AND cleared_tip <> '' ORDER BY branch`, repo)
	return tips, sqldb.Wrap("read cleared tips", err)
}

// ClearedOn returns, for each branch whose cleared tip a commit has been, the cleared tip before it or "".
func (s *Store) ClearedOn(ctx context.Context, repo int64, commit string) (map[string]string, error) {
	fields := func(a *Advance) []any { return []any{&a.Branch, &a.From} }
	advances, err := sqldb.All(ctx, s.db, fields, `SELECT branch, previous FROM cleared WHERE repo_id = $1 AND head = $2`, repo, commit)
	previous := map[string]string{}
	for _, a := range advances {
		previous[a.Branch] = a.From
	}
	return previous, sqldb.Wrap("read cleared commits", err)
}
