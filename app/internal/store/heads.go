package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

const insertHead = `INSERT INTO heads (repo_id, head, subject) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`

// AddHead notes that a subject may have a say in the checks of a commit.
func (s *Store) AddHead(ctx context.Context, repo int64, head string, subject gate.Subject) error {
	known, err := sqldb.Exists(ctx, s.db, `FROM heads WHERE repo_id = $1 AND head = $2 AND subject = $3`, repo, head, subject)
	if err == nil && !known {
		err = s.db.ExecIn(ctx, repo, insertHead, repo, head, subject)
	}
	return sqldb.Wrap("store head", err)
}

// RemoveHead notes that a subject has left a commit, and that the commit's checks show it.
func (s *Store) RemoveHead(ctx context.Context, repo int64, head string, subject gate.Subject) error {
	err := s.db.ExecIn(ctx, repo, `DELETE FROM heads WHERE repo_id = $1 AND head = $2 AND subject = $3`, repo, head, subject)
	return sqldb.Wrap("remove head", err)
}

// Heads returns the commits in whose checks a subject may have a say.
func (s *Store) Heads(ctx context.Context, repo int64, subject gate.Subject) ([]string, error) {
	heads, err := sqldb.Column[string](ctx, s.db,
		`SELECT head FROM heads WHERE repo_id = $1 AND subject = $2 ORDER BY head`, repo, subject)
	return heads, sqldb.Wrap("read heads", err)
}

// SubjectsAt returns the subjects that may have a say in the checks of a commit.
func (s *Store) SubjectsAt(ctx context.Context, repo int64, head string) ([]gate.Subject, error) {
	subjects, err := sqldb.Column[gate.Subject](ctx, s.db,
		`SELECT subject FROM heads WHERE repo_id = $1 AND head = $2 ORDER BY subject`, repo, head)
	return subjects, sqldb.Wrap("read subjects", err)
}
