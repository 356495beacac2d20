package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// judgedHeads are a repository's pull requests and pushes that have had their verdicts.
const judgedHeads = `repo_id = $1 AND route <> '' AND (subject LIKE 'pull/%' OR subject LIKE 'push/%')`

// IdleHeads returns up to limit commits with a judged pull request or push whose checks have not been sought
// on GitHub for an interval, the longest first. A commit's first interval starts with the first call that meets it.
func (s *Store) IdleHeads(ctx context.Context, repo int64, now time.Time, interval time.Duration, limit int) ([]string, error) {
	const unmet = judgedHeads + ` AND sought_at = 0`
	found, err := sqldb.Exists(ctx, s.db, `FROM heads WHERE `+unmet, repo)
	if found {
		err = s.db.ExecIn(ctx, repo, `UPDATE heads SET sought_at = $2 WHERE `+unmet, repo, now.UnixMilli())
	}
	if err != nil {
		return nil, sqldb.Wrap("date heads", err)
	}
	heads, err := sqldb.Column[string](ctx, s.db, `
		SELECT head FROM heads WHERE `+judgedHeads+` AND sought_at BETWEEN 1 AND $2
		GROUP BY head ORDER BY MIN(sought_at), head LIMIT $3`, repo, now.Add(-interval).UnixMilli(), limit)
	return heads, sqldb.Wrap("read idle heads", err)
}

// ChecksSought records when GitHub was asked for a commit's checks.
func (s *Store) ChecksSought(ctx context.Context, repo int64, head string, at time.Time) error {
	err := s.db.ExecIn(ctx, repo, `UPDATE heads SET sought_at = $3 WHERE repo_id = $1 AND head = $2`, repo, head, at.UnixMilli())
	return sqldb.Wrap("date heads", err)
}
