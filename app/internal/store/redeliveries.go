package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// DeliveriesSettled returns the time before which GitHub's log of deliveries needs no further look.
func (s *Store) DeliveriesSettled(ctx context.Context) (time.Time, error) {
	at, err := readMoment(ctx, s.db, deliveriesDue)
	return at, sqldb.Wrap("read place in deliveries", err)
}

// SettleDeliveries moves that time, and forgets the redeliveries from before expired.
func (s *Store) SettleDeliveries(ctx context.Context, before, expired time.Time) error {
	return sqldb.Wrap("store place in deliveries", s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		err := saveMoment(ctx, tx, deliveriesDue, before)
		if err == nil {
			err = tx.Exec(ctx, `DELETE FROM redeliveries WHERE asked_at < $1`, expired.UnixMilli())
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
func (s *Store) Redelivery(ctx context.Context, guid string) (Redelivery, error) {
	fields := func(r *Redelivery) []any { return []any{&r.Asks, (*instant)(&r.AskedAt), &r.GivenUp} }
	r, _, err := sqldb.First(ctx, s.db, fields, `SELECT asks, asked_at, given_up FROM redeliveries WHERE guid = $1`, guid)
	return r, sqldb.Wrap("read redelivery", err)
}

// SaveRedelivery records what has been done about a failed delivery.
func (s *Store) SaveRedelivery(ctx context.Context, guid string, r Redelivery) error {
	err := s.db.Exec(ctx, `
		INSERT INTO redeliveries (guid, asks, asked_at, given_up) VALUES ($1, $2, $3, $4)
		ON CONFLICT (guid) DO UPDATE SET asks = $2, asked_at = $3, given_up = $4`, guid, r.Asks, r.AskedAt.UnixMilli(), r.GivenUp)
	return sqldb.Wrap("store redelivery", err)
}
