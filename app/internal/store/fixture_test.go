package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

var update = flag.Bool("update", false, "write the fixtures of the present schema version; needs HOLDGATE_TEST_POSTGRES and pg_dump")

// fixturePath names a file of fixtures/databases. Each version has a database of each kind, and the JSON of their contents.
func fixturePath(version int, suffix string) string {
	return fmt.Sprintf("../../../fixtures/databases/v%d.%s", version, suffix)
}

func TestFixturesOfEveryVersionOpenWhole(t *testing.T) {
	var present int
	check(t, dbtest.Open(t, dbtest.New(t, "sqlite")).QueryRow(t.Context(), `SELECT MAX(version_id) FROM goose_db_version`).Scan(&present))
	if *update {
		writeFixtures(t, present)
	}
	t.Parallel()
	for version := 1; version <= present; version++ {
		text, err := os.ReadFile(fixturePath(version, "json"))
		if err != nil {
			t.Fatalf("%v; write it with -run Fixture -update", err)
		}
		var want contents
		text = bytes.ReplaceAll(text, []byte(`"Kind":`), []byte(`"Verb":`)) // as versions 1 and 2 name that of an act
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		check(t, decoder.Decode(&want))
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, location string) { testFixture(t, version, location, want) })
		})
	}
}

func testFixture(t *testing.T, version int, location string, want contents) {
	restore(t, version, location)
	for _, table := range emptyTables(t, location) {
		t.Errorf("the fixture has no row in %s; add one in fill", table)
	}
	testReadingAsItIs(t, location, want)
	if version == 1 { // what it holds is to be judged again, for its details
		outdated := want.Bases["pull/1"][0]
		outdated.FloorHash, want.Bases = "", maps.Clone(want.Bases)
		want.Bases["pull/1"] = []Basis{outdated}
	}
	ctx, s := t.Context(), open(t, location)
	got := readContents(t, s, location)
	got.Jobs = runJobs(t, s)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(Deploy{}), ignoreRepoIDs); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	// Rows of every kind can be added, after the old ones, and the log is still append-only.
	added := gate.Repo{ID: 2, Installation: 2, Name: "acme/gadgets"}
	fill(t, s, added)
	log := auditLog(t, s, added.ID)
	if len(log) == 0 || log[0].Seq <= want.Audit[len(want.Audit)-1].Seq {
		t.Errorf("new entries do not follow the old: %+v", log)
	}
	dbtest.WantError(t, s.db.Exec(ctx, `DELETE FROM audit`), "append-only")
}

// ignoreRepoIDs is for version 1, whose JSON has only the names.
var ignoreRepoIDs = cmp.Options{cmpopts.IgnoreFields(Hold{}, "RepoID"), cmpopts.IgnoreFields(WaitingRun{}, "RepoID")}

// testReadingAsItIs asks what the commands ask, before any upgrade.
func testReadingAsItIs(t *testing.T, location string, want contents) {
	ctx, r := t.Context(), openReader(t, location)
	repos := dbtest.Must(r.ReposNamed(ctx, "acme"))(t)
	got := contents{Holds: dbtest.Must(r.holds(ctx, repos))(t), WaitingRuns: dbtest.Must(r.waitingRuns(ctx, repos))(t), Passkeys: dbtest.Must(r.Passkeys(ctx, 0))(t)}
	check(t, r.Entries(ctx, Filter{Repos: repos, Since: noon}, func(e Entry) error {
		got.Audit = append(got.Audit, e)
		return nil
	}))
	want = contents{Holds: want.Holds, WaitingRuns: want.WaitingRuns, Audit: want.Audit, Passkeys: want.Passkeys}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), ignoreRepoIDs); diff != "" {
		t.Errorf("before the upgrade (-want +got):\n%s", diff)
	}
	// An approval, and the verdict that counts it.
	if theirs := dbtest.Must(r.Latest(ctx, Filter{Person: "Maintainer", PullRequest: 1}, 0, 10))(t); len(theirs) != 2 {
		t.Errorf("before the upgrade, the approver has the entries %+v", theirs)
	}
	if episodes := dbtest.Must(r.Episodes(ctx, Filter{}, true))(t); len(episodes) != 1 || len(dbtest.Must(r.PullCounts(ctx, Filter{}))(t)) != 1 {
		t.Errorf("before the upgrade, the holds are %+v", episodes)
	}
}

func restore(t *testing.T, version int, location string) {
	if IsURL(location) {
		dump, err := os.ReadFile(fixturePath(version, "postgres.sql"))
		check(t, err)
		pgtest.Exec(t, location, string(dump))
		return
	}
	file, err := os.ReadFile(fixturePath(version, "sqlite"))
	check(t, err)
	check(t, os.WriteFile(location, file, 0o600))
}

// emptyTables looks at a database as it is, before any upgrade. Of River's own tables, only that of jobs counts.
func emptyTables(t *testing.T, location string) []string {
	r := openReader(t, location)
	list := `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if IsURL(location) {
		list = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	tables, err := sqldb.Column[string](t.Context(), r.db, list)
	check(t, err)
	return slices.DeleteFunc(tables, func(table string) bool {
		return dbtest.Count(t, r.db, table) > 0 || strings.HasPrefix(table, "river_") && table != "river_job"
	})
}

// runJobs has Work run the jobs that are due and Step the rest, and returns them as JSON, sorted.
func runJobs(t *testing.T, s *Store) []string {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	due := dbtest.Count(t, s.db, fmt.Sprint("queued WHERE due <= ", time.Now().UnixMilli()))
	ran := make(chan string, dbtest.Count(t, s.db, "river_job"))
	record := func(_ context.Context, job Job) error {
		if job.Paced {
			job.Due = noon // it was set by the clock
		}
		text, err := json.Marshal(job)
		if ran <- string(text); len(ran) >= due {
			stop()
		}
		return err
	}
	check(t, s.Work(ctx, record))
	dbtest.Exec(t, s.db, `UPDATE queued SET started = FALSE`)
	for more := true; more; {
		more = dbtest.Must(s.Step(t.Context(), func(int) int { return 0 }, record))(t)
	}
	close(ran)
	var jobs []string
	for job := range ran {
		jobs = append(jobs, job)
	}
	slices.Sort(jobs)
	return jobs
}

// writeFixtures copies each database while a job runs, as a crash or a backup would find it.
func writeFixtures(t *testing.T, version int) {
	check(t, os.MkdirAll(filepath.Dir(fixturePath(version, "")), 0o755))
	for _, location := range []string{pgtest.New(t), filepath.Join(t.TempDir(), "db")} {
		s := open(t, location)
		fill(t, s, fixtureRepo)
		_, err := s.Step(t.Context(), func(int) int { return 0 }, func(context.Context, Job) error {
			if IsURL(location) {
				dumpPostgres(t, location, fixturePath(version, "postgres.sql"))
			} else {
				copySQLite(t, location, fixturePath(version, "sqlite"))
			}
			return nil
		})
		check(t, err)
	}
	location := dbtest.New(t, "sqlite")
	restore(t, version, location)
	s := open(t, location)
	all := readContents(t, s, location)
	all.Jobs = runJobs(t, s)
	text, err := json.MarshalIndent(all, "", "\t")
	check(t, err)
	check(t, os.WriteFile(fixturePath(version, "json"), append(text, '\n'), 0o644))
}

func dumpPostgres(t *testing.T, location, path string) {
	command := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", "--no-privileges", location)
	command.Stderr = os.Stderr
	dump, err := command.Output()
	check(t, err)
	// Only psql knows these commands.
	dump = regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`).ReplaceAll(dump, nil)
	check(t, os.WriteFile(path, dump, 0o644))
}

func copySQLite(t *testing.T, from, path string) {
	check(t, os.RemoveAll(path))
	run := func(file, statement string, args ...any) {
		db := dbtest.Must(sql.Open("sqlite", file))(t)
		defer db.Close()
		dbtest.Must(db.ExecContext(t.Context(), statement, args...))(t)
	}
	run(from, `VACUUM INTO $1`, path)
	run(path, `PRAGMA page_size = 512; VACUUM`)
}
