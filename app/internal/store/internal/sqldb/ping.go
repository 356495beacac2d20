package sqldb

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// probeSpacing bounds what can be spent on writes that anyone may ask for.
	probeSpacing = 100 * time.Millisecond
	// noRepo is the scope of a write that touches no repository's rows.
	noRepo = -1
)

// A probe is the write that concurrent pings share.
type probe struct {
	flight singleflight.Group
	last   time.Time
}

// Ping reports, within a few seconds, whether the database takes writes. It commits one, since a database
// that is read-only, full or locked still answers queries.
func (db *DB) Ping(ctx context.Context) error {
	_, err, _ := db.probe.flight.Do("", func() (any, error) {
		time.Sleep(time.Until(db.probe.last.Add(probeSpacing)))
		db.probe.last = time.Now()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), AnswerTimeout)
		defer cancel()
		return nil, db.ExecIn(ctx, noRepo, `INSERT INTO moments (name, at) VALUES ('probe', $1) ON CONFLICT (name) DO UPDATE SET at = $1`,
			db.probe.last.UnixMilli())
	})
	return Wrap("write to database", err)
}
