package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A moment is a time that all replicas share. These are their names.
const (
	nextRound     = "next round"
	deliveriesDue = "deliveries settled"
)

// readMoment returns 1970 for one that has never been saved.
func readMoment(ctx context.Context, db sqldb.Querier, name string) (time.Time, error) {
	var at int64
	err := db.QueryRow(ctx, `SELECT at FROM moments WHERE name = $1`, name).Scan(&at)
	return time.UnixMilli(at), sqldb.Optional(err)
}

func saveMoment(ctx context.Context, tx *sqldb.Tx, name string, at time.Time) error {
	return tx.Exec(ctx, `INSERT INTO moments (name, at) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2`, name, at.UnixMilli())
}

// ClaimRound queues a job if a round is due, and reports whether it was. However many replicas ask, there is one to an interval.
func (s *Store) ClaimRound(ctx context.Context, job Job, now time.Time, interval time.Duration) (claimed bool, err error) {
	err = s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		due, err := readMoment(ctx, tx, nextRound)
		if claimed = err == nil && !due.After(now); !claimed {
			return err
		}
		if err := saveMoment(ctx, tx, nextRound, now.Add(interval)); err != nil {
			return err
		}
		return s.EnqueueIn(ctx, tx, job)
	})
	return claimed && err == nil, sqldb.Wrap("claim a round", err)
}
