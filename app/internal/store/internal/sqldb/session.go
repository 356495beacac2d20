package sqldb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	heartbeat = 2 * time.Second
	// silenceLimit is when the database ends a session that it has not heard from. A replica that still
	// runs has given the session up long before: after a heartbeat and AnswerTimeout.
	silenceLimit = 20 * time.Second
)

// A session is the connection that holds all of a replica's locks. It never recovers from an error: the replica opens another.
type session struct {
	replica, name string
	// alive ends with the session.
	alive  context.Context
	cancel context.CancelCauseFunc

	mu   sync.Mutex
	conn *pgx.Conn
}

func openSession(ctx context.Context, config *pgx.ConnConfig, replica string) (*session, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &session{replica: replica, name: "session-" + rand.Text(), conn: conn}
	s.alive, s.cancel = context.WithCancelCause(context.Background())
	if err := s.announce(ctx); err != nil {
		s.end()
		return nil, err
	}
	go s.beat()
	return s, nil
}

func (s *session) announce(ctx context.Context) error {
	_, err := s.conn.Exec(ctx, fmt.Sprintf(`%s; SET idle_session_timeout = %d`, writeSettings, silenceLimit.Milliseconds()))
	if err != nil {
		return Wrap("set up a session, which needs PostgreSQL 14 or later", err)
	}
	// The replica's name is not free until the database has ended its last session.
	_, err = s.conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended($1, 0)), pg_advisory_lock(hashtextextended($2, 0))`, s.replica, s.name)
	return Wrap("start a session", err)
}

func (s *session) beat() {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_, _ = s.ask(`SELECT TRUE`) // an error ends the session
		case <-s.alive.Done():
			return
		}
	}
}

// ask runs a query that answers yes or no. It takes no context, since one caller's cancelling would cost all their locks.
func (s *session) ask(query string, args ...any) (yes bool, err error) {
	s.mu.Lock()
	err = s.conn.QueryRow(s.alive, query, args...).Scan(&yes)
	s.mu.Unlock()
	if err != nil {
		s.end()
		return false, errors.Join(ErrCutOff, err)
	}
	return yes, nil
}

// end stops the work that depends on the session, and then releases its locks.
func (s *session) end() {
	s.cancel(ErrCutOff)
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.conn.Close(ctx)
}
