// Package store keeps the records that the server must not forget: what people did, what was published, what is
// cleared, what waits, and the audit log. Each kind has a file, and [Store.Accept] is where a webhook's facts come in.
//
// A record is written in one transaction with its audit entry and the jobs that it calls for. The jobs are
// package queue's, whose methods a [Store] takes on, and both rest on package sqldb.
package store

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/queue"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Store is an open database with its job queue. It is safe for concurrent use.
type Store struct {
	*queue.Queue
	db  *sqldb.DB
	log *slog.Logger
	now func() time.Time
}

// Open opens the database at location, which is a SQLite file's path or a PostgreSQL URL, and creates or
// upgrades its tables as needed. now dates the audit log.
func Open(ctx context.Context, location string, log *slog.Logger, now func() time.Time) (*Store, error) {
	db, err := sqldb.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	jobs, err := queue.New(db, log)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{Queue: jobs, db: db, log: log, now: now}, nil
}

// Close closes the database. Work must have returned first.
func (s *Store) Close() error { return s.db.Close() }

// Ping reports, within a few seconds, whether the database takes writes.
func (s *Store) Ping(ctx context.Context) error { return s.db.Ping(ctx) }

// Lock takes a key that no one else holds, on any replica. Work under held, as [sqldb.DB.Lock] describes.
func (s *Store) Lock(ctx context.Context, key string) (held context.Context, unlock func(), err error) {
	return s.db.Lock(ctx, key)
}

// IsURL reports whether location names a PostgreSQL database, and not a SQLite file.
func IsURL(location string) bool { return sqldb.IsURL(location) }

// Describe names the database at location in a way that is safe to log.
func Describe(location string) string { return sqldb.Describe(location) }
