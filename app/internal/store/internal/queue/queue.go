package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

const (
	jobTimeout  = 10 * time.Minute
	stopTimeout = 5 * time.Second
)

// A Queue is one server's access to the jobs of a database. It is safe for concurrent use.
type Queue struct {
	db     *sqldb.DB
	client *river.Client[*sql.Tx]
	log    *slog.Logger
	// do is what Work was given.
	do      func(context.Context, Job) error
	running runningJobs
	// waitLogged is the end, in Unix milliseconds, of the last logged Wait that was for one job only.
	waitLogged atomic.Int64
}

// New returns the queue of a database. It runs no job until Work is called.
func New(db *sqldb.DB, log *slog.Logger) (q *Queue, err error) {
	q = &Queue{db: db, log: log}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.handle))
	config := &river.Config{
		ID:                db.ServerName(),
		Workers:           workers,
		Queues:            map[string]river.QueueConfig{promptQueue: {MaxWorkers: promptWorkers}, sharedQueue: {MaxWorkers: sharedWorkers}},
		Plugins:           []rivertype.Plugin{river.WorkerMiddlewareFunc(q.supervise), river.HookInsertBeginFunc(storableJob)},
		Logger:            slog.New(warningsOnly{log.Handler()}),
		FetchCooldown:     5 * time.Millisecond,
		FetchPollInterval: 250 * time.Millisecond,
		JobTimeout:        jobTimeout,
		SoftStopTimeout:   stopTimeout,
	}
	if q.client, err = river.NewClient(db.River, config); err != nil {
		return nil, fmt.Errorf("set up job queue: %w", err)
	}
	return q, nil
}

// warningsOnly keeps River's routine chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
