package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Queue is one server's access to the jobs of a database. It is safe for concurrent use.
type Queue struct {
	db     *sqldb.DB
	client *river.Client[*sql.Tx]
	log    *slog.Logger
	// do is what Work was given.
	do      func(context.Context, Job) error
	running runningJobs
	direct  directRuns
	// room has a place for each running job. A suspect takes them all.
	room *semaphore.Weighted
	// ranAlone has the likenesses of the suspects that have had the whole room.
	ranAlone sync.Map
	// waitLogged is the end, in Unix milliseconds, of the last logged Wait that was for one job only.
	waitLogged atomic.Int64
}

// New returns the queue of a database. It runs no job until Work is called.
func New(db *sqldb.DB, log *slog.Logger) (q *Queue, err error) {
	q = &Queue{db: db, log: log, room: semaphore.NewWeighted(wholeRoom)}
	if q.client, err = q.newClient(); err != nil {
		return nil, fmt.Errorf("set up job queue: %w", err)
	}
	return q, nil
}
