package sqldb

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	sqliteReaders = 4
	// One connection, with write locks taken up front, is what keeps SQLite from answering "busy".
	writeOptions = "_txlock=immediate&_pragma=busy_timeout(3000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	readOptions  = "mode=ro&_pragma=busy_timeout(3000)"
	claimOptions = "_txlock=exclusive&_pragma=busy_timeout(200)&_pragma=journal_mode(OFF)"
)

func sqlitePool(path, options string, connections int) (*sql.DB, error) {
	connector, err := sqlite.NewConnector("file:" + url.PathEscape(path) + "?" + options)
	if err != nil {
		return nil, err
	}
	return pooled(sql.OpenDB(keepingConnector{connector}), connections), nil
}

// createPrivate makes a file for its owner alone, if there is none. SQLite gives its other files the same permissions.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	return file.Close()
}

func openSQLite(path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	writers, errWriters := sqlitePool(path, writeOptions, 1)
	readers, errReaders := sqlitePool(path, readOptions, sqliteReaders)
	if err := errors.Join(errWriters, errReaders); err != nil {
		return nil, err
	}
	return &DB{
		Reader:     Reader{readers: readers},
		writers:    writers,
		River:      riversqlite.New(writers),
		peers:      &soleServer{id: rand.Text(), path: path},
		precedence: newPrecedence(1),
	}, nil
}

func openSQLiteReader(path string) (*sql.DB, error) {
	// SQLite has one answer, "unable to open", for all that can be wrong with a path.
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no database at %s", path)
	case err != nil:
		return nil, Wrap("open database", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	}
	return sqlitePool(path, readOptions, sqliteReaders)
}

func explainSQLite(path string, err error) error {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR:
		return errForeign(path)
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return fmt.Errorf("this user may not open %s, or the files that SQLite keeps beside it; run as the server's user", path)
	}
	return Wrap("open database "+path, err)
}

func sqliteCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff // the rest refines the code
	}
	return sqlite3.SQLITE_OK
}
