package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

// databases gives the location of an empty database of each kind.
var databases = map[string]func(testing.TB) string{
	"sqlite":   func(t testing.TB) string { return filepath.Join(t.TempDir(), "a name?with #marks%.db") },
	"postgres": pgtest.New,
}

// eachDatabase runs a test, in parallel, on an empty database of each kind.
func eachDatabase(t *testing.T, test func(t *testing.T, location string)) {
	for name, location := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, location(t))
		})
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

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
		_, errOpen := Open(t.Context(), location, slog.New(slog.DiscardHandler), time.Now)
		_, errRead := OpenReader(t.Context(), location)
		if errOpen == nil || errRead == nil || strings.Contains(errors.Join(errOpen, errRead).Error()+Describe(location), word) {
			t.Errorf("%s is described as %s, with the errors %v and %v", pattern, Describe(location), errOpen, errRead)
		}
	}
	if got := Describe("postgres://user:" + word + "@db.example.invalid:5432/name?sslmode=require"); got != "postgres://db.example.invalid:5432/name" {
		t.Errorf("described as %s", got)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		if IsURL(location) {
			_, err := OpenReader(t.Context(), location)
			wantError(t, err, "is not a holdgate database")
		}
		s := open(t, location)
		check(t, s.Ping(t.Context()))
		_, err := s.db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
		check(t, errors.Join(err, s.Close()))
		wantError(t, s.Ping(t.Context()), "closed")
		_, err = Open(t.Context(), location, slog.New(slog.DiscardHandler), time.Now)
		wantError(t, err, "its schema is version 999")
	})
}

func TestAnyTextCanBeStored(t *testing.T) {
	t.Parallel()
	long := make([]byte, 1<<16)
	_, err := rand.NewChaCha8([32]byte{}).Read(long)
	check(t, err)
	eachDatabase(t, func(t *testing.T, location string) {
		const odd = "nul \x00, half \xc3, escape \\u0000"
		ctx, s := t.Context(), open(t, location)
		job := Job{Delivery: odd, Repo: gate.Repo{ID: 1, Name: odd}, Subject: "push/" + odd, Head: odd}
		for _, claim := range []string{string(long), string(long), string(long) + "!"} {
			check(t, s.Accept(ctx, Delivery{Job: job, Act: &gate.Act{Claim: claim, Base: odd}}))
		}
		held, unlock, err := s.Lock(ctx, odd)
		check(t, err)
		defer unlock()
		check(t, s.DraftComment(held, job, Comment{Text: odd, Needed: true}))
		check(t, s.ConfirmComment(held, 1, job.Subject, 7, odd))
		history, errHistory := s.History(ctx, 1, job.Subject)
		comment, errComment := s.Comment(ctx, 1, job.Subject)
		check(t, errors.Join(errHistory, errComment))
		if len(history) != 2 || comment.Stale() || !strings.HasSuffix(comment.Text, `escape \u0000`) {
			t.Errorf("got %d acts, want 2; and the comment %+v", len(history), comment)
		}
	})
}

func TestASecondServerOnAFileIsRefused(t *testing.T) {
	t.Parallel()
	location := databases["sqlite"](t)
	first, second := open(t, location), open(t, location)
	check(t, first.db.peers.claim(t.Context()))
	wantError(t, second.Work(t.Context(), nil), "another server is using")
	check(t, first.Close())
	check(t, second.db.peers.claim(t.Context()))
}

func TestAJobThatShutdownInterruptsIsDueAtOnce(t *testing.T) {
	t.Parallel()
	s := open(t, databases["sqlite"](t))
	ctx, shutDown := context.WithCancel(t.Context())
	err := s.supervise(ctx, &rivertype.JobRow{}, func(context.Context) error {
		shutDown()
		return river.JobSnooze(time.Minute)
	})
	if snooze, ok := errors.AsType[*river.JobSnoozeError](err); !ok || snooze.Duration != 0 {
		t.Errorf("got %v", err)
	}
}

func TestAKeptStatementServesNestedAndFailedUses(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, databases["sqlite"](t))
	const query = `SELECT value FROM json_each($1)`
	check(t, s.transact(ctx, func(tx *sql.Tx) error {
		for i := range keptStatements + 1 {
			outer, errOuter := tx.QueryContext(ctx, query, `[1, 2]`)
			if _, err := column[int](tx.QueryContext(ctx, query, `[`)); err == nil {
				t.Error("malformed JSON was read")
			}
			got := slices.Concat(must(column[int](tx.QueryContext(ctx, query, `[3]`)))(t), must(column[int](outer, errOuter))(t),
				must(column[int](tx.QueryContext(ctx, fmt.Sprint(`SELECT `, i))))(t))
			if !slices.Equal(got, []int{3, 1, 2, i}) {
				t.Fatalf("round %d: got %v", i, got)
			}
		}
		return nil
	}))
}
