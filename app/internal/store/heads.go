package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
)

const insertHead = `INSERT INTO heads (repo_id, head, subject) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`

// AddHead notes that a subject may have a say in the checks of a commit.
func (s *Store) AddHead(ctx context.Context, repo int64, head string, subject gate.Subject) error {
	known, err := s.db.anyRow(ctx, `FROM heads WHERE repo_id = $1 AND head = $2 AND subject = $3`, repo, head, subject)
	if err == nil && !known {
		_, err = s.db.execIn(ctx, repo, insertHead, repo, head, subject)
	}
	return wrap("store head", err)
}

// RemoveHead notes that a subject has left a commit, and that the commit's checks show it.
func (s *Store) RemoveHead(ctx context.Context, repo int64, head string, subject gate.Subject) error {
	_, err := s.db.execIn(ctx, repo, `DELETE FROM heads WHERE repo_id = $1 AND head = $2 AND subject = $3`, repo, head, subject)
	return wrap("remove head", err)
}

// Heads returns the commits in whose checks a subject may have a say.
func (s *Store) Heads(ctx context.Context, repo int64, subject gate.Subject) ([]string, error) {
	heads, err := column[string](s.db.QueryContext(ctx,
		`SELECT head FROM heads WHERE repo_id = $1 AND subject = $2 ORDER BY head`, repo, subject))
	return heads, wrap("read heads", err)
}

// SubjectsAt returns the subjects that may have a say in the checks of a commit.
func (s *Store) SubjectsAt(ctx context.Context, repo int64, head string) ([]gate.Subject, error) {
	subjects, err := column[gate.Subject](s.db.QueryContext(ctx,
		`SELECT subject FROM heads WHERE repo_id = $1 AND head = $2 ORDER BY subject`, repo, head))
	return subjects, wrap("read subjects", err)
}
