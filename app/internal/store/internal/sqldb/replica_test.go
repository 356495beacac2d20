package sqldb_test

import (
	"context"
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

// twoReplicas start together on an empty database, and so contend for its migration.
func twoReplicas(t *testing.T) (a, b *sqldb.DB) {
	t.Helper()
	location := pgtest.New(t)
	var replicas [2]*sqldb.DB
	var starting errgroup.Group
	for i := range replicas {
		starting.Go(func() (err error) {
			if replicas[i], err = sqldb.Open(t.Context(), location); err == nil {
				t.Cleanup(func() { replicas[i].Close() })
			}
			return err
		})
	}
	check(t, starting.Wait())
	return replicas[0], replicas[1]
}

// available reports whether a key can be had at the first try.
func available(t *testing.T, db *sqldb.DB, key string) (free bool) {
	t.Helper()
	check(t, db.QueryRow(t.Context(), `SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))`, "key/"+key).Scan(&free))
	return free
}

// These tests write a number, for which any table will do.
const saveNumber = `INSERT INTO moments (name, at) VALUES ('number', $1) ON CONFLICT (name) DO UPDATE SET at = $1`

func readNumber(ctx context.Context, db sqldb.Querier) (n int, err error) {
	err = db.QueryRow(ctx, `SELECT at FROM moments WHERE name = 'number'`).Scan(&n)
	return n, err
}

func TestReplicasTakeTurns(t *testing.T) {
	t.Parallel()
	a, b := twoReplicas(t)
	ctx := t.Context()
	check(t, a.Exec(ctx, saveNumber, 0))
	// Each round reads the number, and writes one more. More callers than connections must not deadlock.
	grow := func(tx *sqldb.Tx) error {
		n, err := readNumber(ctx, tx)
		return errors.Join(err, tx.Exec(ctx, saveNumber, n+1))
	}
	const rounds = 2 * sqldb.Connections
	var all errgroup.Group
	for i := range rounds {
		db := []*sqldb.DB{a, b}[i%2]
		all.Go(func() error { return db.Transact(ctx, grow) })
		all.Go(func() error { return db.TransactIn(ctx, 1, grow) })
	}
	check(t, all.Wait())
	for i := range rounds {
		db := []*sqldb.DB{a, b}[i%2]
		all.Go(func() error {
			held, unlock, err := db.Lock(ctx, "key")
			if err != nil {
				return err
			}
			defer unlock()
			n, err := readNumber(held, db)
			return errors.Join(err, db.ExecIn(held, 1, saveNumber, n+1))
		})
	}
	check(t, all.Wait())
	if n, err := readNumber(ctx, b); n != 3*rounds {
		t.Errorf("%d of %d writes are left; error %v", n, 3*rounds, err)
	}
	// A write for one repository does not wait for another's.
	check(t, a.TransactIn(ctx, 1, func(*sqldb.Tx) error { return b.ExecIn(ctx, 2, saveNumber, 0) }))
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
	_ = a.TransactIn(stale, 1, func(*sqldb.Tx) error { // a heartbeat may notice the loss, and undo it
		dbtest.Sever(t, a)
		if available(t, b, "key") && stale.Err() == nil {
			t.Error("the key passed on while a write under it was open")
		}
		return nil
	})

	fresh, release, err := b.Lock(ctx, "key")
	check(t, err)
	check(t, b.ExecIn(fresh, 1, saveNumber, 2))
	release()
	if err := a.ExecIn(context.WithoutCancel(stale), 1, saveNumber, 3); !errors.Is(err, sqldb.ErrCutOff) {
		t.Errorf("a write under the lost lock: got %v", err)
	}
	<-stale.Done()
	unlock()

	again, unlock, err := a.Lock(ctx, "key")
	check(t, err)
	defer unlock()
	if n, err := readNumber(again, a); n != 2 {
		t.Errorf("got %d and error %v", n, err)
	}
	check(t, a.ExecIn(again, 1, saveNumber, 4))
}
