package store

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

var check = dbtest.Check

var (
	noon     = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	crossing = gate.Crossing{Repo: gate.Repo{ID: 1, Name: "acme/widgets"}, Subject: "pull/1", Source: gate.NewSource(1, "topic")}
	job      = Job{Repo: crossing.Repo, Subject: crossing.Subject, Head: "head"}
	approver = gate.Person{ID: 2, Login: "maintainer", Human: true}
)

func open(t testing.TB, location string) *Store {
	t.Helper()
	s, err := Open(t.Context(), location, slog.New(slog.DiscardHandler), func() time.Time { return noon })
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func openReader(t testing.TB, location string) *Reader {
	t.Helper()
	r := dbtest.Must(OpenReader(t.Context(), location))(t)
	t.Cleanup(func() { r.Close() })
	return r
}

// auditLog returns a repository's entries, oldest first.
func auditLog(t testing.TB, s *Store, repo int64) []Entry {
	t.Helper()
	return dbtest.Must(sqldb.All(t.Context(), s.db, (*Entry).fields, selectAudit+`WHERE repo_id = $1 ORDER BY seq`, repo))(t)
}

func TestJobsSurviveACrashAndAreRetried(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		first := open(t, location)
		check(t, first.Accept(t.Context(), Delivery{Job: job}))
		dbtest.Exec(t, first.db, `UPDATE river_job SET state = 'running'`)
		check(t, first.Close())

		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		attempts := make(chan Job, 2)
		check(t, open(t, location).Work(ctx, func(_ context.Context, got Job) error {
			if attempts <- got; len(attempts) == 1 {
				return errors.New("GitHub is down")
			}
			stop()
			return nil
		}))
		if len(attempts) != 2 || <-attempts != job {
			t.Error("the job was not run twice as it was stored")
		}
	})
}

func TestAnyTextCanBeStored(t *testing.T) {
	t.Parallel()
	long := make([]byte, 1<<16)
	_, err := rand.NewChaCha8([32]byte{}).Read(long)
	check(t, err)
	dbtest.Each(t, func(t *testing.T, location string) {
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

// addRun stores a check run with the entry that its verdict would have.
func addRun(ctx context.Context, s *Store, repo gate.Repo, run Run, reason string, approvers ...string) error {
	entry := EntryOn(gate.Crossing{Repo: repo, Subject: run.Subject, Head: run.Head, Target: run.Target}, "decide", string(run.State))
	entry.Digest, entry.Reason, entry.Approvers = run.Digest, reason, approvers
	return s.AddRun(ctx, run, entry)
}

func settle(ctx context.Context, s *Store, c gate.Crossing, act gate.Act) error {
	return s.Settle(ctx, Settlement{Crossing: c, Act: act, Entry: ActEntry(c, act)})
}
