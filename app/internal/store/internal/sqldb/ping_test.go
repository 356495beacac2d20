package sqldb_test

import (
	"database/sql"
	"net/url"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

func TestPingFailsOnAReadOnlyDatabase(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		db := dbtest.Open(t, location)
		check(t, db.Ping(t.Context()))
		if sqldb.IsURL(location) {
			address := dbtest.Must(url.Parse(location))(t)
			settings := address.Query()
			settings.Set("default_transaction_read_only", "on")
			address.RawQuery = settings.Encode()
			db = dbtest.Open(t, address.String())
		} else {
			dbtest.Exec(t, db, `PRAGMA query_only = ON`)
		}
		dbtest.Count(t, db, "queued")
		dbtest.WantError(t, db.Ping(t.Context()), "read")
	})
}

func TestPingFailsWhileAnotherProgramHoldsTheWriteLock(t *testing.T) {
	t.Parallel()
	location := dbtest.New(t, "sqlite")
	db := dbtest.Open(t, location)
	other := dbtest.Must(sql.Open("sqlite", "file:"+url.PathEscape(location)+"?_txlock=immediate"))(t)
	defer other.Close()
	lock := dbtest.Must(other.BeginTx(t.Context(), nil))(t)
	dbtest.WantError(t, db.Ping(t.Context()), "write to database")
	check(t, lock.Rollback())
	check(t, db.Ping(t.Context()))
}
