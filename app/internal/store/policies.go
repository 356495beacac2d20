package store

import (
	"context"
	"database/sql"
	"errors"
)

// SavePolicy keeps the text of a repository's last valid policy, which is empty if it has no policy file.
func (s *Store) SavePolicy(ctx context.Context, repo int64, content []byte) error {
	if content == nil {
		content = []byte{} // not NULL
	}
	_, err := s.db.execIn(ctx, repo, `
		INSERT INTO policies (repo_id, content) VALUES ($1, $2)
		ON CONFLICT (repo_id) DO UPDATE SET content = excluded.content WHERE policies.content <> excluded.content`, repo, content)
	return wrap("store policy", err)
}

// LastValidPolicy returns what SavePolicy was last given, or nothing.
func (s *Store) LastValidPolicy(ctx context.Context, repo int64) ([]byte, error) {
	var content []byte
	err := s.db.QueryRowContext(ctx, `SELECT content FROM policies WHERE repo_id = $1`, repo).Scan(&content)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return content, wrap("read last valid policy", err)
}
