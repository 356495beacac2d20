// Package dbtest gives the tests of the store, the queue and sqldb a database of each dialect.
package dbtest

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

// New returns the location of a database without rows, of the given dialect: "sqlite" or "postgres". Without a
// PostgreSQL server, it skips a test that asks for one. A SQLite file comes with its tables, since creating
// them takes most of a test's time under the race detector.
func New(t testing.TB, dialect string) string {
	t.Helper()
	if dialect == "postgres" {
		return pgtest.New(t)
	}
	path := filepath.Join(t.TempDir(), "a name?with #marks%.db")
	Check(t, os.WriteFile(path, Must(migratedFile())(t), 0o600))
	return path
}

var migratedFile = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "dbtest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "db")
	db, err := sqldb.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// Dialects are the kinds of database.
var Dialects = []string{"sqlite", "postgres"}

// Each runs a test, in parallel, on a New database of each dialect.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	for _, dialect := range Dialects {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			test(t, New(t, dialect))
		})
	}
}

// Open opens a database until the test ends.
func Open(t testing.TB, location string) *sqldb.DB {
	t.Helper()
	db := Must(sqldb.Open(t.Context(), location))(t)
	t.Cleanup(func() { db.Close() })
	return db
}

// Exec runs statements, each in a transaction of its own.
func Exec(t testing.TB, db *sqldb.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		Check(t, db.Exec(t.Context(), statement))
	}
}

// Count returns how many rows a query finds, given from after its FROM.
func Count(t testing.TB, db sqldb.Querier, rows string) (n int) {
	t.Helper()
	Check(t, db.QueryRow(t.Context(), `SELECT COUNT(*) FROM `+rows).Scan(&n))
	return n
}

// Sever ends a replica's session from PostgreSQL's side, as a failover would, and does not tell the replica.
// The session is the connection that holds the lock on the replica's name.
func Sever(t testing.TB, db *sqldb.DB) {
	t.Helper()
	var ended bool
	Check(t, db.QueryRow(t.Context(), `
		SELECT pg_terminate_backend(pid, 3000) FROM pg_locks
		WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND (classid::bigint << 32 | objid::bigint) = hashtextextended($1, 0)`,
		db.ServerName()).Scan(&ended))
}
