// Package storetest gives the tests of the store's callers a database that is quick to open.
package storetest

import (
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

// NewFile returns the path of a SQLite file that has the store's tables and no records.
// It is a copy of one file, so the migrations run once for all of a package's tests.
func NewFile(t testing.TB) string {
	t.Helper()
	return dbtest.New(t, "sqlite")
}

// NewBusyFile is NewFile with 200 repositories, 1,000 holds, and 20,000 entries in the year until now.
func NewBusyFile(t testing.TB) string {
	t.Helper()
	location := NewFile(t)
	dbtest.FillYear(t, location, time.Now(), 20_000)
	return location
}

// EachYear runs a benchmark on a database of each dialect that has 200 repositories, 1,000 holds, and a million entries in the year until now.
func EachYear(b *testing.B, run func(b *testing.B, location string)) {
	for _, dialect := range dbtest.Dialects {
		b.Run(dialect, func(b *testing.B) {
			location := dbtest.New(b, dialect)
			dbtest.FillYear(b, location, time.Now(), 1_000_000)
			run(b, location)
		})
	}
}
