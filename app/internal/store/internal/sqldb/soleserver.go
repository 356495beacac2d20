package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	sqlite3 "modernc.org/sqlite/lib"
)

// A soleServer has no peers, and makes sure of it. Its one writing connection orders its writes.
type soleServer struct {
	id, path string
	// unclaim gives up the claim, if there is one.
	unclaim func() error
}

func (s *soleServer) name() string { return s.id }

// claim keeps a transaction open on an empty file beside the database. That is a lock which works
// wherever SQLite does, and which the system releases however the process ends.
func (s *soleServer) claim(ctx context.Context) error {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	path += "-lock"
	if err := createPrivate(path); err != nil {
		return err
	}
	db, err := sqlitePool(path, claimOptions, 1)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if sqliteCode(err) == sqlite3.SQLITE_BUSY {
		err = fmt.Errorf("another server is using %s; stop it, or give both a PostgreSQL database", s.path)
	}
	if err != nil {
		return errors.Join(err, db.Close())
	}
	s.unclaim = func() error { return errors.Join(tx.Rollback(), db.Close()) }
	return nil
}

func (*soleServer) enter(ctx context.Context) (context.Context, func(), error) {
	ctx, leave := context.WithCancel(ctx)
	return ctx, leave, nil
}

func (s *soleServer) lock(ctx context.Context, _ string) (context.Context, func(), error) {
	return s.enter(ctx)
}

func (*soleServer) admit(context.Context, *sql.Tx, int64) error { return nil }

func (s *soleServer) close() error {
	unclaim := s.unclaim
	if s.unclaim = nil; unclaim == nil {
		return nil
	}
	return unclaim()
}
