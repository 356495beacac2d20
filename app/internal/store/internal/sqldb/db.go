package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river/riverdriver"
)

// AnswerTimeout is how long the database may take over one step before it counts as away.
const AnswerTimeout = 4 * time.Second

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	Reader
	Dialect *Dialect
	// River is the driver through which the job queue reaches the database.
	River riverdriver.Driver[*sql.Tx]

	writers    *sql.DB
	peers      peers
	precedence *precedence
	locks      keyedLocks
	probe      probe
}

// Open opens the database at location, which is a SQLite file's path or a PostgreSQL URL, and creates or
// upgrades its tables as needed.
func Open(ctx context.Context, location string) (*DB, error) {
	dialect, err := dialectOf(location)
	if err != nil {
		return nil, Wrap("open database", err)
	}
	action := "open database " + Describe(location)
	db, err := dialect.open(location)
	if err != nil {
		return nil, Wrap(action, err)
	}
	db.Dialect = dialect
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(Wrap(action, err), db.Close())
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error {
	// The last connection to a SQLite file folds the write-ahead log into it, if it may write.
	return errors.Join(db.Reader.Close(), db.writers.Close(), db.peers.close())
}

// pooled bounds a pool, and has it keep its connections.
func pooled(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}
