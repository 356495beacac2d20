package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// A Reader has connections that cannot write, so that its queries never wait for a write nor hold one up.
type Reader struct {
	readers *sql.DB
	// prefix goes before every query.
	prefix string
}

// OpenReader opens the database at location, as Open does, but never creates or upgrades it.
// A database that lacks a table or column which the query probe names is refused, as someone else's.
func OpenReader(ctx context.Context, location, probe string) (*Reader, error) {
	dialect, err := dialectOf(location)
	if err != nil {
		return nil, Wrap("open database", err)
	}
	readers, err := dialect.openReader(location)
	if err != nil {
		return nil, err
	}
	var version int
	r := &Reader{readers: readers}
	if err = r.QueryRow(ctx, `SELECT MAX(version_id) FROM goose_db_version`).Scan(&version); version == 1 {
		r.prefix = dialect.asVersion2()
	}
	if err == nil {
		_, err = readers.ExecContext(ctx, r.prefix+probe)
	}
	if err != nil {
		return nil, errors.Join(dialect.explainUnreadable(Describe(location), err), readers.Close())
	}
	return r, nil
}

// errForeign says that a database, as described, lacks our tables.
func errForeign(database string) error { return fmt.Errorf("%s is not a holdgate database", database) }

// IsCurrent is false of a database that is yet to be upgraded, and so lacks some tables.
func (r *Reader) IsCurrent() bool { return r.prefix == "" }

// Close closes the connections.
func (r *Reader) Close() error { return r.readers.Close() }

// QueryRow runs a query that only reads.
func (r *Reader) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return r.readers.QueryRowContext(ctx, r.prefix+query, args...)
}

func (r *Reader) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return r.readers.QueryContext(ctx, r.prefix+query, args...)
}
