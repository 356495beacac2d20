package sqldb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A replica is one of the servers on a PostgreSQL database. They agree through advisory locks, each named by a string:
//
//   - A session holds the replica's name and its own, so a name that can be locked belongs to no one alive.
//   - A key is taken only if no one has any lock on it. It is then held as a shared lock, by the session and by
//     each transaction made under it, so it passes on only when the last of those has ended.
//   - A transaction holds "writes" or, sharing that, "writes/" and its repository. It takes both before any row,
//     and never waits for another advisory lock, so there are no deadlocks.
type replica struct {
	id        string
	config    *pgx.ConnConfig
	listeners *pgxpool.Pool
	// latest holds the last session, or nil, whenever no one is opening the next.
	latest chan *session
}

func newReplica(config *pgx.ConnConfig, listeners *pgxpool.Pool) *replica {
	r := &replica{id: "replica-" + rand.Text(), config: config, listeners: listeners, latest: make(chan *session, 1)}
	r.latest <- nil
	return r
}

func (r *replica) name() string { return r.id }

func (*replica) claim(context.Context) error { return nil }

// A tenure is what a context's writes depend on: a session and, under a lock, its key.
type tenure struct {
	session *session
	key     string
}

type tenureKey struct{}

// session returns the one that ctx depends on already, or else a live one.
func (r *replica) session(ctx context.Context) (s *session, err error) {
	if t, ok := ctx.Value(tenureKey{}).(tenure); ok && t.session.replica == r.id {
		return t.session, nil
	}
	select {
	case s = <-r.latest:
		defer func() { r.latest <- s }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s == nil || s.alive.Err() != nil {
		s, err = openSession(ctx, r.config, r.id)
	}
	return s, err
}

func (t tenure) bind(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, tenureKey{}, t))
	stop := context.AfterFunc(t.session.alive, func() { cancel(ErrCutOff) })
	return ctx, func() {
		stop()
		cancel(context.Cause(t.session.alive))
	}
}

func (r *replica) enter(ctx context.Context) (context.Context, func(), error) {
	s, err := r.session(ctx)
	if err != nil {
		return nil, nil, err
	}
	ctx, leave := tenure{session: s}.bind(ctx)
	return ctx, leave, nil
}

// lock polls, because a statement that waited would take a connection for each key.
func (r *replica) lock(ctx context.Context, key string) (context.Context, func(), error) {
	const firstPause, longestPause = 2 * time.Millisecond, 100 * time.Millisecond
	s, err := r.session(ctx)
	if err != nil {
		return nil, nil, err
	}
	key = "key/" + key
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		taken, err := s.ask(`SELECT CASE WHEN pg_try_advisory_xact_lock(id) THEN pg_try_advisory_lock_shared(id) ELSE FALSE END
			FROM hashtextextended($1, 0) id`, storable(key))
		if err != nil {
			return nil, nil, err
		} else if taken {
			break
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	held, leave := tenure{s, key}.bind(ctx)
	return held, func() {
		leave()
		// An error ends the session, which releases the key too.
		_, _ = s.ask(`SELECT pg_advisory_unlock_shared(hashtextextended($1, 0))`, storable(key))
	}, nil
}

func (*replica) admit(ctx context.Context, tx *sql.Tx, repo int64) error {
	turn := `pg_advisory_xact_lock_shared`
	if repo == everyRepo {
		turn = `pg_advisory_xact_lock`
	}
	var name string
	t, bound := ctx.Value(tenureKey{}).(tenure)
	if bound {
		name = t.session.name
	}
	// CASE fixes the order. If the session is alive after the key is ours to share, no one else has had the key.
	var admitted bool
	err := tx.QueryRowContext(ctx, `SELECT CASE
		WHEN `+turn+`(hashtextextended('writes', 0)) IS NULL THEN FALSE
		WHEN pg_advisory_xact_lock(hashtextextended($1, 0)) IS NULL THEN FALSE
		WHEN $3 = '' THEN TRUE
		WHEN NOT pg_try_advisory_xact_lock_shared(hashtextextended($2, 0)) THEN FALSE
		ELSE NOT pg_try_advisory_xact_lock_shared(hashtextextended($3, 0)) END`,
		"writes/"+strconv.FormatInt(repo, 10), t.key, name).Scan(&admitted)
	if err == nil && !admitted {
		t.session.end()
		return ErrCutOff
	}
	return err
}

func (r *replica) close() error {
	r.listeners.Close()
	s := <-r.latest
	r.latest <- nil
	if s != nil {
		s.end()
	}
	return nil
}
