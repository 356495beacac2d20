package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Session is someone's time on the pages, on any replica.
type Session struct {
	// ID is the hash of their cookie, so that a copy of the database signs nobody in.
	ID     string
	Person gate.Person
	Ends   time.Time
}

// StartSession stores a session.
func (s *Store) StartSession(ctx context.Context, session Session) error {
	return sqldb.Wrap("store session", s.db.Exec(ctx, `INSERT INTO sessions (id, user_id, login, ends_at) VALUES ($1, $2, $3, $4)`,
		session.ID, session.Person.ID, session.Person.Login, session.Ends.UnixMilli()))
}

// Session returns one that has not ended.
func (s *Store) Session(ctx context.Context, id string) (Session, bool, error) {
	fields := func(v *Session) []any { return []any{&v.ID, &v.Person.ID, &v.Person.Login, (*instant)(&v.Ends)} }
	session, found, err := sqldb.First(ctx, s.db, fields, `SELECT id, user_id, login, ends_at FROM sessions WHERE id = $1 AND ends_at > $2`, id, s.now().UnixMilli())
	session.Person.Human = found
	return session, found, sqldb.Wrap("read session", err)
}

// EndSession signs someone out. Their challenges are of no use without it.
func (s *Store) EndSession(ctx context.Context, id string) error {
	return sqldb.Wrap("end session", s.db.Exec(ctx, `DELETE FROM sessions WHERE id = $1`, id))
}

// A Challenge is what a session's passkey has been asked to sign.
type Challenge struct {
	ID, Session string
	// Purpose is the JSON of what it is for.
	Purpose string
	Ends    time.Time
}

// AddChallenge stores one, and drops all but the latest few of its session.
func (s *Store) AddChallenge(ctx context.Context, c Challenge) error {
	const perSession = 10
	return sqldb.Wrap("store challenge", s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM challenges WHERE session = $1 AND id NOT IN (SELECT id FROM challenges WHERE session = $1 ORDER BY ends_at DESC LIMIT $2)`,
			c.Session, perSession-1)
		if err != nil {
			return err
		}
		return tx.Exec(ctx, `INSERT INTO challenges (id, session, purpose, ends_at) VALUES ($1, $2, $3, $4)`, c.ID, c.Session, c.Purpose, c.Ends.UnixMilli())
	}))
}

// TakeChallenge returns a challenge to one caller only, on any replica, whether or not it has ended.
func (s *Store) TakeChallenge(ctx context.Context, id string) (c Challenge, found bool, err error) {
	fields := func(c *Challenge) []any { return []any{&c.ID, &c.Session, &c.Purpose, (*instant)(&c.Ends)} }
	err = s.db.Transact(ctx, func(tx *sqldb.Tx) (err error) {
		c, found, err = sqldb.First(ctx, tx, fields, `DELETE FROM challenges WHERE id = $1 RETURNING id, session, purpose, ends_at`, sqldb.Indexable(id))
		return err
	})
	return c, found && err == nil, sqldb.Wrap("take challenge", err)
}
