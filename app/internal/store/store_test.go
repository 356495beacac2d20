package store

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/policy"
)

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

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnActIsStoredSettledAndAuditedOnce(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		act := gate.Act{Kind: gate.Approve, Method: policy.MethodReview, Ref: "7", Claim: "commit", Base: "main", Actor: approver, At: noon}
		check(t, s.Accept(ctx, Delivery{Job: job, Act: &act}))
		act.Seq, act.Outcome, act.Target, act.Digest, act.Findings = 1, gate.Accepted, "main", "digest", []string{"a", "b"}
		check(t, s.Settle(ctx, crossing, act))

		replay := act
		replay.Outcome = gate.Pending
		check(t, s.Accept(ctx, Delivery{Job: job, Act: &replay}))
		replay.Outcome = gate.Refused
		if s.Settle(ctx, crossing, replay) == nil {
			t.Error("an act was settled twice")
		}
		history, err := s.History(ctx, 1, crossing.Subject)
		check(t, err)
		if diff := cmp.Diff(gate.History{act}, history); diff != "" {
			t.Error(diff)
		}

		another := `REPLACE INTO audit SELECT * FROM audit`
		if IsURL(location) {
			another = `TRUNCATE audit`
		}
		for _, statement := range []string{`UPDATE audit SET reason = 'x'`, `DELETE FROM audit`, another} {
			if _, err := s.db.ExecContext(ctx, statement); err == nil || !strings.Contains(err.Error(), "append-only") {
				t.Errorf("%s: got %v, want a refusal", statement, err)
			}
		}
		want := ActEntry(crossing, act)
		want.Seq, want.At = 1, noon
		log, err := s.AuditLog(ctx, 1)
		check(t, err)
		if diff := cmp.Diff([]Entry{want}, log); diff != "" {
			t.Error(diff)
		}
	})
}

func TestJobsSurviveACrashAndAreRetried(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		first := open(t, location)
		check(t, first.Accept(t.Context(), Delivery{Job: job}))
		_, err := first.db.ExecContext(t.Context(), `UPDATE river_job SET state = 'running'`)
		check(t, errors.Join(err, first.Close()))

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

func TestAPushRevisitsThePushersApprovals(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		check(t, s.Accept(ctx, Delivery{Job: job, Act: &gate.Act{Kind: gate.Approve, Actor: approver}}))
		for _, pusher := range []gate.Person{{ID: 1, Login: "author"}, {ID: approver.ID, Login: approver.Login}} {
			check(t, s.Accept(ctx, Delivery{Job: Job{Repo: job.Repo}, Push: &Push{Source: crossing.Source, Pusher: pusher}}))
		}
		queued, err := column[string](s.db.QueryContext(ctx, `SELECT args ->> 'subject' FROM river_job ORDER BY id`))
		check(t, err)
		if diff := cmp.Diff([]string{"pull/1", "pull/1"}, queued); diff != "" {
			t.Errorf("want a job for the approval and one for the approver's push:\n%s", diff)
		}
	})
}

func TestLock(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		s := open(t, location)
		_, unlock, err := s.Lock(t.Context(), "a")
		check(t, err)
		ended, end := context.WithCancel(t.Context())
		end()
		if _, _, err := s.Lock(ended, "a"); err == nil {
			t.Error("a held key was taken")
		}
		_, _, err = s.Lock(t.Context(), "b")
		check(t, err)
		go unlock()
		_, _, err = s.Lock(t.Context(), "a")
		check(t, err)
	})
}

func TestRetryDelay(t *testing.T) {
	t.Parallel()
	for age, want := range map[time.Duration]time.Duration{0: time.Second, time.Minute: 15 * time.Second, time.Hour: time.Minute, 10 * time.Hour: 10 * time.Minute, giveUpAfter: time.Hour} {
		if got := retryDelay(age); got != want {
			t.Errorf("at age %s: got %s, want %s", age, got, want)
		}
	}
}

func BenchmarkAcceptToStart(b *testing.B) {
	s := open(b, filepath.Join(b.TempDir(), "db"))
	ctx, stop := context.WithCancel(b.Context())
	started, stopped := make(chan struct{}), make(chan error)
	go func() {
		stopped <- s.Work(ctx, func(context.Context, Job) error {
			started <- struct{}{}
			return nil
		})
	}()
	for b.Loop() {
		check(b, s.Accept(ctx, Delivery{Job: job}))
		<-started
	}
	stop()
	check(b, <-stopped)
}
