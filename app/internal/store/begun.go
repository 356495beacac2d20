package store

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Scan is that of a commit by one version of the engine, whatever it is compared with.
type Scan struct {
	Repo         int64
	Head, Engine string
}

const isScan = `begun_scans WHERE repo_id = $1 AND head = $2 AND engine = $3`

// BeginScan records that this server is at a scan, until EndScan.
func (s *Store) BeginScan(ctx context.Context, scan Scan) error {
	return sqldb.Wrap("store start of scan", s.db.ExecIn(ctx, scan.Repo, `
		INSERT INTO begun_scans (repo_id, head, engine, owner, began_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		scan.Repo, scan.Head, scan.Engine, s.db.ServerName(), s.now().UnixMilli()))
}

// EndScan records that this server has outlived a scan. One that is complete is also no longer held against a server that was cut off in it.
func (s *Store) EndScan(ctx context.Context, scan Scan, isComplete bool) error {
	err := s.db.ExecIn(ctx, scan.Repo, `DELETE FROM `+isScan+` AND (owner = $4 OR $5)`, scan.Repo, scan.Head, scan.Engine, s.db.ServerName(), isComplete)
	return sqldb.Wrap("store end of scan", err)
}

// StoppedServer reports whether a server began a scan, and ended before the scan did.
func (s *Store) StoppedServer(ctx context.Context, scan Scan) (bool, error) {
	found, err := sqldb.Column[bool](ctx, s.db, `SELECT CASE WHEN owner = $4 THEN FALSE ELSE `+s.db.Dialect.Departed+` END FROM `+isScan,
		scan.Repo, scan.Head, scan.Engine, s.db.ServerName())
	return slices.Contains(found, true), sqldb.Wrap("read begun scans", err)
}
