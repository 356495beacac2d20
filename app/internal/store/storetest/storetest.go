// Package storetest gives the tests of the store's callers a database that is quick to open.
package storetest

import (
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

// NewFile returns the path of a SQLite file that has the store's tables and no records.
// It is a copy of one file, so the migrations run once for all of a package's tests.
func NewFile(t testing.TB) string {
	t.Helper()
	return dbtest.New(t, "sqlite")
}
