package sqldb_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

var check = dbtest.Check

func TestNoErrorHasThePassword(t *testing.T) {
	t.Parallel()
	refuser, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer refuser.Close()
	go func() {
		for conn, err := refuser.Accept(); err == nil; conn, err = refuser.Accept() {
			conn.Close()
		}
	}()
	const word = "sesame"
	for _, pattern := range []string{
		"postgres://user:WORD@HOST/db", "postgresql://HOST/db?password=WORD", "postgres://HOST/db?sslpassword=WORD&sslmode=odd",
		"postgres://user:WORD@HOST/db?connect_timeout=soon", "postgres://HOST/db?password=WORD%zz", "postgres://HOST/db?password=a=WORD",
		"postgres://user:1/WORD@HOST/db", "postgres://user:1?WORD@HOST/db", "postgres://user:1#WORD@HOST/db", "postgres://user:a@WORD/@HOST/db",
		"postgres://user:WORD%@HOST/db", "postgres://user:a WORD@HOST/db", "mysql://user:WORD@HOST/db", "host=HOST password=WORD",
	} {
		location := strings.NewReplacer("WORD", word, "HOST", refuser.Addr().String()).Replace(pattern)
		_, errOpen := sqldb.Open(t.Context(), location)
		_, errRead := sqldb.OpenReader(t.Context(), location, `SELECT 1`)
		if errOpen == nil || errRead == nil || strings.Contains(errors.Join(errOpen, errRead).Error()+sqldb.Describe(location), word) {
			t.Errorf("%s is described as %s, with the errors %v and %v", pattern, sqldb.Describe(location), errOpen, errRead)
		}
	}
	if got := sqldb.Describe("postgres://user:" + word + "@db.example.invalid:5432/name?sslmode=require"); got != "postgres://db.example.invalid:5432/name" {
		t.Errorf("described as %s", got)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		db := dbtest.Open(t, location)
		check(t, db.Ping(t.Context()))
		dbtest.Exec(t, db, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
		check(t, db.Close())
		dbtest.WantError(t, db.Ping(t.Context()), "closed")
		_, err := sqldb.Open(t.Context(), location)
		dbtest.WantError(t, err, "its schema is version 999")
	})
}

func TestNewDatabaseIsTheOwnersAlone(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	path := filepath.Join(t.TempDir(), "holdgate.db")
	dbtest.Open(t, path)
	for _, file := range []string{path, path + "-wal"} {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v; want mode 0600", file, info, err)
		}
	}
}
