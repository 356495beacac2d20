package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// derivedPerRepo is how many values a repository keeps: those saved last.
const derivedPerRepo = 32

// Derived is a repository's detectors.Store. It logs its failures, which only cost calls.
type Derived struct {
	store *Store
	repo  int64
}

// Derived returns what scans have derived from a repository.
func (s *Store) Derived(repo int64) Derived { return Derived{s, repo} }

// Load returns nil for a key that has no value.
func (d Derived) Load(ctx context.Context, key string) (value []byte) {
	err := d.store.db.QueryRow(ctx, `SELECT content FROM derived WHERE repo_id = $1 AND name = $2`, d.repo, key).Scan(&value)
	d.report(ctx, sqldb.Wrap("read what scans derived", sqldb.Optional(err)))
	return value
}

// Save drops the oldest value, if the repository then has too many.
func (d Derived) Save(ctx context.Context, key string, value []byte) {
	d.report(ctx, sqldb.Wrap("store what a scan derived", d.store.db.TransactIn(ctx, d.repo, func(tx *sqldb.Tx) error {
		err := tx.Exec(ctx, `
			INSERT INTO derived (repo_id, name, saved_at, content) VALUES ($1, $2, $3, $4)
			ON CONFLICT (repo_id, name) DO UPDATE SET saved_at = $3, content = $4`, d.repo, key, d.store.now().UnixMilli(), value)
		if err != nil {
			return err
		}
		return tx.Exec(ctx, `
			DELETE FROM derived WHERE repo_id = $1 AND name <> $2 AND name NOT IN (
				SELECT name FROM derived WHERE repo_id = $1 AND name <> $2 ORDER BY saved_at DESC LIMIT $3)`, d.repo, key, derivedPerRepo-1)
	})))
}

func (d Derived) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		d.store.log.WarnContext(ctx, "scans will make more calls", "error", err)
	}
}
