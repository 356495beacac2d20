// Package store keeps what the server must not forget: the job queue, what people did, what was
// published, what is cleared, what waits, and the audit log. It runs on SQLite for one server and on
// PostgreSQL for any number. All SQL is written once, and a dialect holds what differs.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	db      *database
	queue   *river.Client[*sql.Tx]
	worker  *worker
	locks   keyedLocks
	running runningJobs
	echo    *auditEcho
	log     *slog.Logger
	now     func() time.Time
}

// Open opens the database at location, which is a SQLite file's path or a PostgreSQL URL, and creates or
// upgrades its tables as needed. now dates the audit log.
func Open(ctx context.Context, location string, log *slog.Logger, now func() time.Time) (*Store, error) {
	d, err := dialectOf(location)
	if err != nil {
		return nil, wrap("open database", err)
	}
	action := "open database " + Describe(location)
	db, err := d.open(location)
	if err != nil {
		return nil, wrap(action, err)
	}
	db.dialect = d
	s := &Store{db: db, echo: newAuditEcho(log), log: log, now: now}
	s.worker = &worker{store: s, log: log}
	if err := s.prepare(ctx, slog.New(warningsOnly{log.Handler()})); err != nil {
		return nil, errors.Join(wrap(action, err), db.close())
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context, riverLog *slog.Logger) (err error) {
	if err := s.migrate(ctx, riverLog); err != nil {
		return err
	}
	config := queueConfig(s.worker, riverLog)
	config.ID = s.db.peers.name()
	config.Plugins = append(config.Plugins, river.WorkerMiddlewareFunc(s.supervise), river.HookInsertBeginFunc(storableJob))
	s.queue, err = river.NewClient(s.db.river, config)
	return err
}

// Close closes the database. Work must have returned first.
func (s *Store) Close() error { return s.db.close() }

// Ping reports, within a few seconds, whether the database answers a query and takes writes.
func (s *Store) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var writable bool
	err := s.db.QueryRowContext(ctx, `SELECT `+s.db.dialect.writable+` FROM goose_db_version LIMIT 1`).Scan(&writable)
	if err == nil && !writable {
		err = errors.New("it is a read-only standby")
	}
	return wrap("query database", err)
}

// transact runs do in one transaction, while no other of the store's writes anything, on any replica.
// So what do reads stays true, and sequence numbers rise in the order of commits.
// do must use only tx: there may be no second connection.
func (s *Store) transact(ctx context.Context, do func(tx *sql.Tx) error) error {
	return s.transactIn(ctx, everyRepo, do)
}

// transactIn is transact for the rows of one repository. Those of others may be written meanwhile,
// which makes it the one to use for whatever happens with each delivery or job.
func (s *Store) transactIn(ctx context.Context, repo int64, do func(tx *sql.Tx) error) error {
	var entries []Entry
	err := s.db.write(ctx, repo, func(tx *sql.Tx) error {
		defer func() { entries = s.echo.take(tx) }()
		return do(tx)
	})
	if err == nil {
		s.echo.print(ctx, entries)
	}
	return err
}

// collect reads every row of a query through scan.
func collect[T any](rows *sql.Rows, scan func(*T) error) ([]T, error) {
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(&one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// column reads a query that selects one column.
func column[T any](rows *sql.Rows, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return collect(rows, func(one *T) error { return rows.Scan(one) })
}

// wrap names the action that err interrupted, and keeps nil as nil.
func wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", action, err)
}

// warningsOnly keeps River's routine chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
