package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river/riverdriver"
)

// answerTimeout is how long the database may take over one step before it counts as away.
const answerTimeout = 4 * time.Second

var errNoAnswer = errors.New("the database did not answer in time")

// everyRepo is the scope of a write that may touch any row.
const everyRepo = 0

// A database sends queries to connections that cannot write, so that they never wait for a write nor
// hold one up, and every write through its peers, who order it and refuse it if its lock is lost.
type database struct {
	readers, writers *sql.DB
	river            riverdriver.Driver[*sql.Tx]
	peers            peers
	dialect          *dialect
	precedence       *precedence
}

// peers is how a server gets along with the others on its database.
type peers interface {
	// name is this server's, and that of no other, past or present.
	name() string
	// claim makes this server one that works on the queue, if there is room for it.
	claim(ctx context.Context) error
	// enter returns a context that ends, with errCutOff as its cause, once the others may take this server for gone.
	enter(ctx context.Context) (present context.Context, leave func(), err error)
	// lock is Store.Lock, for a key that no one else in this process holds or awaits.
	lock(ctx context.Context, key string) (held context.Context, unlock func(), err error)
	// admit returns when tx is the only writer in its scope, unless what enter or lock gave ctx is lost.
	admit(ctx context.Context, tx *sql.Tx, repo int64) error
	close() error
}

// QueryContext runs a query that only reads.
func (d *database) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return d.readers.QueryContext(ctx, query, args...)
}

// QueryRowContext runs a query that only reads.
func (d *database) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return d.readers.QueryRowContext(ctx, query, args...)
}

// ExecContext runs one statement as Store.transact would.
func (d *database) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	return d.execIn(ctx, everyRepo, statement, args...)
}

// execIn runs one statement as Store.transactIn would.
func (d *database) execIn(ctx context.Context, repo int64, statement string, args ...any) (result sql.Result, err error) {
	err = d.write(ctx, repo, func(tx *sql.Tx) error {
		result, err = tx.ExecContext(ctx, statement, args...)
		return err
	})
	return result, err
}

// anyRow reports whether a query, given from its FROM on, finds something. To ask first spares a write that would change nothing its turn.
func (d *database) anyRow(ctx context.Context, from string, args ...any) (found bool, err error) {
	err = d.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 `+from+`)`, args...).Scan(&found)
	return found, err
}

func (d *database) write(ctx context.Context, repo int64, do func(tx *sql.Tx) error) error {
	// A deadline would bind the whole transaction, and only the wait for its turn is to be bounded.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	waiting := time.AfterFunc(answerTimeout, func() { cancel(errNoAnswer) })
	defer waiting.Stop()
	done, err := d.precedence.await(ctx, repo)
	if err != nil {
		return err
	}
	defer done()
	tx, err := d.writers.BeginTx(ctx, nil)
	if err == nil {
		defer tx.Rollback() //nolint:errcheck // it follows a commit, or an error that is the cause
		err = d.peers.admit(ctx, tx, repo)
	}
	waiting.Stop()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return err
	}
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (d *database) close() error {
	// The last connection to a SQLite file folds the write-ahead log into it, if it may write.
	return errors.Join(d.readers.Close(), d.writers.Close(), d.peers.close())
}

// pooled bounds a pool, and has it keep its connections.
func pooled(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}
