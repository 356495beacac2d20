// Package store keeps what the server must not forget: the job queue, what people did, what was
// published, what is cleared, what waits, and the audit log. Only the migrations are particular to one database.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // registers the driver
)

//go:embed migrations
var migrations embed.FS

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	queue  *river.Client[*sql.Tx]
	worker *worker
	locks  keyedLocks
	echo   *auditEcho
	now    func() time.Time
}

// errURL does not repeat the URL, which may hold a password.
var errURL = errors.New("open database: got a URL, want the path of a SQLite file")

// Open opens the SQLite database at path, creating or upgrading it as needed. now dates the audit log.
func Open(ctx context.Context, path string, log *slog.Logger, now func() time.Time) (*Store, error) {
	if strings.Contains(path, "://") {
		return nil, errURL
	}
	// SQLite gives its other files the permissions of this one.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("create database: %w", err)
	}
	// One connection, with write locks taken up front, is what keeps SQLite from answering "busy".
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+
		"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	db.SetMaxOpenConns(1)
	s := &Store{db: db, echo: newAuditEcho(log), now: now}
	s.worker = &worker{store: s, log: log}
	if err := s.prepare(ctx, log); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", path, err), db.Close())
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context, log *slog.Logger) error {
	if err := s.Ping(ctx); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations/sqlite")
	if err != nil {
		return err
	}
	ours, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
	if err != nil {
		return err
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	log = slog.New(warningsOnly{log.Handler()})
	driver := riversqlite.New(s.db)
	rivers, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	if _, err := rivers.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	s.queue, err = river.NewClient(driver, queueConfig(s.worker, log))
	return err
}

// Close closes the database. Work must have returned first.
func (s *Store) Close() error { return s.db.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// transact runs do in one transaction. do must use only tx: there may be no second connection.
func (s *Store) transact(ctx context.Context, do func(tx *sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer s.echo.take(tx)
	if err := do(tx); err != nil {
		_ = tx.Rollback() // err is the cause
		return err
	}
	return s.echo.commit(ctx, tx)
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

// complete marks a job as done within tx.
func (s *Store) complete(ctx context.Context, tx *sql.Tx, job *river.Job[Job]) error {
	_, err := river.JobCompleteTx[*riversqlite.Driver](ctx, tx, job)
	return err
}
