package e2e_test

import (
	"database/sql"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/holdgate/holdgate/fixtures/pgtest"
)

var onPostgres = flag.Bool("postgres", false, "run the tests that name no database on the server in HOLDGATE_TEST_POSTGRES, and not on SQLite")

// An engine is a kind of database. Its value is the name of its driver.
type engine string

const (
	sqlite   engine = "sqlite"
	postgres engine = "pgx"
)

var engines = map[string]engine{"SQLite": sqlite, "PostgreSQL": postgres}

func defaultEngine() engine {
	if *onPostgres {
		return postgres
	}
	return sqlite
}

// A database is the test's own view of what the servers store.
type database struct {
	t      testing.TB
	engine engine
	// location is the value of HOLDGATE_DATABASE.
	location string
	db       *sql.DB
}

// newDatabase returns an empty database. It skips the test if there is no PostgreSQL to make one on.
func newDatabase(t testing.TB, e engine) *database {
	t.Helper()
	d, options := &database{t: t, engine: e}, ""
	if e == postgres {
		d.location = pgtest.New(t)
	} else {
		d.location, options = filepath.Join(t.TempDir(), "holdgate.db"), "?_pragma=busy_timeout(30000)"
	}
	var err error
	d.db, err = sql.Open(string(e), d.location+options)
	check(t, err)
	t.Cleanup(func() { check(t, d.db.Close()) })
	return d
}

const runningJobs = "queued WHERE started"

// drain returns when no job is left but those planned for later.
func (d *database) drain() {
	d.t.Helper()
	delays, err := d.db.PrepareContext(d.t.Context(), `
		SELECT max(CASE behind WHEN 0 THEN due - asked ELSE 0 END) FROM queued JOIN river_job ON id = job_id
		WHERE coalesce(args ->> 'due', '') < $1`)
	check(d.t, err)
	defer delays.Close()
	eventually(d.t, "the queue to drain", func() bool {
		var longest sql.NullInt64
		soon := time.Now().Add(5 * time.Second).UTC().Format(time.RFC3339)
		check(d.t, delays.QueryRowContext(d.t.Context(), soon).Scan(&longest))
		// No test keeps up a fault for this long, so there is no use in waiting for the deadline.
		if time.Duration(longest.Int64)*time.Millisecond > 30*time.Second {
			d.t.Fatal("a job keeps failing")
		}
		return !longest.Valid
	})
}

// count counts the rows of a table, with any WHERE clause.
func (d *database) count(rows string, args ...any) (n int) {
	d.t.Helper()
	check(d.t, d.db.QueryRowContext(d.t.Context(), "SELECT count(*) FROM "+rows, args...).Scan(&n))
	return n
}

// contents is all that a backup would hold: SQLite's files, or every row of PostgreSQL's tables with its bytes decoded.
func (d *database) contents() (all string) {
	d.t.Helper()
	if d.engine == postgres {
		check(d.t, d.db.QueryRowContext(d.t.Context(), `
			SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), false, false, '')::text, '')
			FROM pg_tables, set_config('bytea_output', 'escape', true) WHERE schemaname = current_schema`).Scan(&all))
		return all
	}
	paths, err := filepath.Glob(d.location + "*")
	check(d.t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		check(d.t, err)
		all += string(content)
	}
	return all
}
