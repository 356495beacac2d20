package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

// twoReplicas start together on an empty database, and so contend for its migration.
func twoReplicas(t *testing.T) (a, b *Store) {
	t.Helper()
	location := pgtest.New(t)
	var stores [2]*Store
	var starting errgroup.Group
	for i := range stores {
		starting.Go(func() (err error) {
			if stores[i], err = Open(t.Context(), location, slog.New(slog.DiscardHandler), time.Now); err == nil {
				t.Cleanup(func() { stores[i].Close() })
			}
			return err
		})
	}
	check(t, starting.Wait())
	return stores[0], stores[1]
}

// sever ends a replica's session from the database's side, as a failover would, and does not tell the replica.
func sever(t *testing.T, s *Store) {
	t.Helper()
	session, err := s.db.peers.(*replica).session(t.Context())
	check(t, err)
	session.mu.Lock()
	defer session.mu.Unlock()
	var ended bool
	check(t, s.db.QueryRowContext(t.Context(), `SELECT pg_terminate_backend($1, 3000)`, session.conn.PgConn().PID()).Scan(&ended))
}

// available reports whether a key can be had at the first try.
func available(t *testing.T, s *Store, key string) bool {
	t.Helper()
	session, err := s.db.peers.(*replica).session(t.Context())
	check(t, err)
	free, err := session.ask(`SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))`, "key/"+key)
	check(t, err)
	return free
}

func needing(approvals int) policy.Policy {
	return policy.Policy{Approval: policy.Approval{Count: approvals}}
}

func TestReplicasTakeTurns(t *testing.T) {
	t.Parallel()
	a, b := twoReplicas(t)
	ctx := t.Context()
	check(t, a.SavePolicy(ctx, 1, needing(0)))
	// Each round reads a count, and writes one more. More callers than connections must not deadlock.
	grow := func(tx *sql.Tx) error {
		var settings []byte
		var last policy.Policy
		if err := errors.Join(tx.QueryRowContext(ctx, selectPolicy, 1).Scan(&settings), json.Unmarshal(settings, &last)); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE policies SET settings = $1`, fmt.Sprintf(`{"Approval": {"Count": %d}}`, last.Approval.Count+1))
		return err
	}
	const rounds = 2 * (postgresWriters + postgresReaders)
	var all errgroup.Group
	for i := range rounds {
		s := []*Store{a, b}[i%2]
		all.Go(func() error { return s.transact(ctx, grow) })
		all.Go(func() error { return s.transactIn(ctx, 1, grow) })
	}
	check(t, all.Wait())
	for i := range rounds {
		s := []*Store{a, b}[i%2]
		all.Go(func() error {
			held, unlock, err := s.Lock(ctx, "key")
			if err != nil {
				return err
			}
			defer unlock()
			last, err := s.LastValidPolicy(held, 1)
			return errors.Join(err, s.SavePolicy(held, 1, needing(last.Approval.Count+1)))
		})
	}
	check(t, all.Wait())
	if last, err := b.LastValidPolicy(ctx, 1); last.Approval.Count != 3*rounds {
		t.Errorf("%d of %d writes are left; error %v", last.Approval.Count, 3*rounds, err)
	}
	check(t, a.transactIn(ctx, 1, func(*sql.Tx) error { return b.AddHead(ctx, 2, "another repository's", "pull/1") }))
}

func TestAReplicaThatLosesItsLockStops(t *testing.T) {
	t.Parallel()
	a, b := twoReplicas(t)
	ctx := t.Context()
	stale, unlock, err := a.Lock(ctx, "key")
	check(t, err)
	if available(t, b, "key") {
		t.Error("two replicas can hold one key")
	}
	_ = a.transactIn(stale, 1, func(*sql.Tx) error { // a heartbeat may notice the loss, and undo it
		sever(t, a)
		if available(t, b, "key") && stale.Err() == nil {
			t.Error("the key passed on while a write under it was open")
		}
		return nil
	})

	fresh, release, err := b.Lock(ctx, "key")
	check(t, err)
	check(t, b.SavePolicy(fresh, 1, needing(2)))
	release()
	if err := a.SavePolicy(context.WithoutCancel(stale), 1, needing(3)); !errors.Is(err, errCutOff) {
		t.Errorf("a write under the lost lock: got %v", err)
	}
	<-stale.Done()
	unlock()

	again, unlock, err := a.Lock(ctx, "key")
	check(t, err)
	defer unlock()
	if last, err := a.LastValidPolicy(again, 1); last.Approval.Count != 2 {
		t.Errorf("got %+v and error %v", last, err)
	}
	check(t, a.SavePolicy(again, 1, needing(4)))
}

// workUntilCleanup runs Work for as long as the test.
func workUntilCleanup(t *testing.T, s *Store, do func(context.Context, Job) error) {
	var working errgroup.Group
	working.Go(func() error { return s.Work(t.Context(), do) })
	t.Cleanup(func() { check(t, working.Wait()) })
}

func countRunning(t *testing.T, s *Store) (count int) {
	t.Helper()
	check(t, s.db.QueryRowContext(t.Context(), `SELECT COUNT(*) FROM river_job WHERE state = 'running'`).Scan(&count))
	return count
}

// markRunning leaves the database as it is when a server has taken every job.
func markRunning(t *testing.T, s *Store) {
	t.Helper()
	owners := fmt.Sprintf(`'{earlier,%s}'`, s.db.peers.name())
	if s.db.dialect == &sqliteDialect {
		owners = fmt.Sprintf(`jsonb('["earlier","%s"]')`, s.db.peers.name())
	}
	_, err := s.db.ExecContext(t.Context(), `UPDATE river_job SET state = 'running', attempted_by = `+owners)
	check(t, err)
}

func TestOnlyADeadReplicasJobsAreRescued(t *testing.T) {
	t.Parallel()
	a, b := twoReplicas(t)
	check(t, a.Enqueue(t.Context(), job))
	markRunning(t, a)
	for range 3 {
		check(t, b.rescue(t.Context()))
	}
	if countRunning(t, b) != 1 {
		t.Fatal("a live replica's job was taken")
	}
	sever(t, a)
	check(t, b.rescue(t.Context()))
	if countRunning(t, b) != 0 {
		t.Error("a dead replica's job was left")
	}
}

func TestAJobThatIsCutOffStopsAndIsRepublished(t *testing.T) {
	t.Parallel()
	s := open(t, pgtest.New(t))
	check(t, s.Enqueue(t.Context(), job))
	started, ran := make(chan context.Context), make(chan Job, 2)
	var once sync.Once
	workUntilCleanup(t, s, func(ctx context.Context, job Job) error {
		once.Do(func() {
			started <- ctx
			<-ctx.Done()
		})
		err := s.AddHead(ctx, 1, "head", "pull/1")
		if err == nil {
			ran <- job
		}
		return err
	})
	first := <-started
	sever(t, s)
	if err := s.AddHead(first, 1, "head", "pull/1"); !errors.Is(err, errCutOff) {
		t.Errorf("a write of the job: got %v", err)
	}
	again := <-ran
	check(t, s.rescue(t.Context()))
	if !again.Republish && !(<-ran).Republish {
		t.Error("no job republishes the checks")
	}
}

func TestAJobWhoseEndWasNotRecordedResumes(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		s := open(t, location)
		check(t, s.Enqueue(t.Context(), job))
		markRunning(t, s)
		looks := func(count, wantRunning int) {
			t.Helper()
			for range count {
				check(t, s.rescue(t.Context()))
			}
			if got := countRunning(t, s); got != wantRunning {
				t.Fatalf("%d jobs are marked as running, want %d", got, wantRunning)
			}
		}
		looks(1, 1) // it may be about to start
		done := s.running.add(1)
		looks(3, 1)
		done()
		looks(1, 1) // its end may be about to be recorded
		looks(1, 0)
	})
}

// BenchmarkAccept stores deliveries side by side, while their jobs make the writes of a real one.
func BenchmarkAccept(b *testing.B) {
	for name, location := range databases {
		b.Run(name, func(b *testing.B) {
			s := open(b, location(b))
			ctx, stop := context.WithCancel(b.Context())
			var working, accepting errgroup.Group
			var jobs sync.WaitGroup
			working.Go(func() error {
				return s.Work(ctx, func(ctx context.Context, job Job) error {
					defer jobs.Done()
					held, unlock, err := s.Lock(ctx, job.Head)
					if err != nil {
						return err
					}
					defer unlock()
					return errors.Join(s.AddHead(held, job.Repo.ID, job.Head, job.Subject),
						s.AddRun(held, job.Repo, Run{ExternalID: job.Head, Head: job.Head}, ""), s.ConfirmRun(held, job.Repo.ID, job.Head, 1))
				})
			})
			accepting.SetLimit(8)
			b.ResetTimer()
			for i := range b.N {
				key := strconv.Itoa(i)
				jobs.Add(1)
				accepting.Go(func() error {
					return s.Accept(ctx, Delivery{Job: Job{Repo: gate.Repo{ID: int64(1 + i%10)}, Subject: gate.NewSubject(gate.PullKind, key), Head: key}})
				})
			}
			check(b, accepting.Wait())
			jobs.Wait()
			b.StopTimer()
			stop()
			check(b, working.Wait())
		})
	}
}
