package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// The names in the table of moments.
const (
	nextRound     = "next round"
	deliveriesDue = "deliveries settled"
)

const (
	selectMoment = `SELECT at FROM moments WHERE name = $1`
	saveMoment   = `INSERT INTO moments (name, at) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2`
)

// scanMoment returns 1970 for one that has never been saved.
func scanMoment(row *sql.Row) (time.Time, error) {
	var at int64
	if err := row.Scan(&at); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, err
	}
	return time.UnixMilli(at), nil
}

// ClaimRound queues a job if a round is due, and reports whether it was. However many replicas ask, there is one to an interval.
func (s *Store) ClaimRound(ctx context.Context, job Job, now time.Time, interval time.Duration) (claimed bool, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		due, err := scanMoment(tx.QueryRowContext(ctx, selectMoment, nextRound))
		if claimed = err == nil && !due.After(now); !claimed {
			return err
		}
		if _, err := tx.ExecContext(ctx, saveMoment, nextRound, now.Add(interval).UnixMilli()); err != nil {
			return err
		}
		return s.enqueue(ctx, tx, job)
	})
	return claimed && err == nil, wrap("claim a round", err)
}

// DeliveriesSettled returns the time before which GitHub's log of deliveries needs no further look.
func (s *Store) DeliveriesSettled(ctx context.Context) (time.Time, error) {
	at, err := scanMoment(s.db.QueryRowContext(ctx, selectMoment, deliveriesDue))
	return at, wrap("read place in deliveries", err)
}

// SettleDeliveries moves that time, and forgets the redeliveries from before expired.
func (s *Store) SettleDeliveries(ctx context.Context, before, expired time.Time) error {
	return wrap("store place in deliveries", s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, saveMoment, deliveriesDue, before.UnixMilli())
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM redeliveries WHERE asked_at < $1`, expired.UnixMilli())
		}
		return err
	}))
}

// A Redelivery is what has been done about a failed delivery.
type Redelivery struct {
	Asks    int
	AskedAt time.Time
	GivenUp bool
}

// Redelivery returns the zero value if nothing has been done.
func (s *Store) Redelivery(ctx context.Context, guid string) (r Redelivery, err error) {
	var at int64
	err = s.db.QueryRowContext(ctx, `SELECT asks, asked_at, given_up FROM redeliveries WHERE guid = $1`, guid).Scan(&r.Asks, &at, &r.GivenUp)
	if errors.Is(err, sql.ErrNoRows) {
		return Redelivery{}, nil
	}
	r.AskedAt = time.UnixMilli(at)
	return r, wrap("read redelivery", err)
}

// SaveRedelivery records what has been done about a failed delivery.
func (s *Store) SaveRedelivery(ctx context.Context, guid string, r Redelivery) error {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO redeliveries (guid, asks, asked_at, given_up) VALUES ($1, $2, $3, $4)
		ON CONFLICT (guid) DO UPDATE SET asks = $2, asked_at = $3, given_up = $4`, guid, r.Asks, r.AskedAt.UnixMilli(), r.GivenUp)
	return wrap("store redelivery", err)
}
