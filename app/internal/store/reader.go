package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Reader answers people's questions from a database that a server may be using. It cannot write.
type Reader struct{ db *sqldb.Reader }

// OpenReader opens the database at location, as Open does, but never creates or upgrades it.
func OpenReader(ctx context.Context, location string) (*Reader, error) {
	db, err := sqldb.OpenReader(ctx, location, selectAudit+`LIMIT 0`)
	if err != nil {
		return nil, err
	}
	return &Reader{db}, nil
}

// Reader returns one that shares the store's connections, and is not to be closed.
func (s *Store) Reader() *Reader { return &Reader{&s.db.Reader} }

// Close closes the database.
func (r *Reader) Close() error { return r.db.Close() }

// ReposNamed returns the ids of the repositories that have, or once had, a name or an owner. For "" it returns nil, and else never.
func (r *Reader) ReposNamed(ctx context.Context, name string) ([]int64, error) {
	if name == "" {
		return nil, nil
	}
	ids, err := sqldb.Column[int64](ctx, r.db, `
		SELECT DISTINCT repo_id FROM (SELECT repo_id, name FROM repos UNION SELECT repo_id, name FROM audit_names) names
		WHERE substr(lower(name || '/'), 1, length($1) + 1) = lower($1 || '/')`, name)
	return append([]int64{}, ids...), sqldb.Wrap("read repositories", err)
}

// Repos returns all that the App has, by name.
func (r *Reader) Repos(ctx context.Context) ([]KnownRepo, error) {
	repos, err := sqldb.All(ctx, r.db, (*KnownRepo).fields, selectRepos+`ORDER BY lower(name), repo_id`)
	return repos, sqldb.Wrap("read repositories", err)
}
