package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// newClient returns a River client whose workers call q.handle.
func (q *Queue) newClient() (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.handle))
	queues := map[string]river.QueueConfig{}
	for name, count := range workersOf {
		queues[name] = river.QueueConfig{MaxWorkers: count, FetchCooldown: 5 * time.Millisecond}
	}
	return river.NewClient(q.db.River, &river.Config{
		ID:      q.db.ServerName(),
		Workers: workers,
		Queues:  queues,
		Plugins: []rivertype.Plugin{river.HookInsertBeginFunc(beforeInsert)},
		Logger:  slog.New(warningsOnly{q.log.Handler()}),
		// A job that follows another within the client's cooldown wakes no worker, and waits for the next poll.
		FetchCooldown:               river.FetchCooldownMin,
		FetchPollInterval:           250 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		SoftStopTimeout:             stopTimeout,
		CompletedJobRetentionPeriod: time.Second,
	})
}

// insert stores a ticket's job, and returns its id.
func (q *Queue) insert(ctx context.Context, tx *sqldb.Tx, t ticket) (id int64, err error) {
	options := river.InsertOpts{Queue: t.queue(), Priority: t.priority()}
	switch waited := time.Since(t.due); {
	case q.direct.takes(t):
		options.Pending = true
		if options.Metadata, err = json.Marshal(directRun{q.db.ServerName()}); err != nil {
			return 0, err
		}
	// A job that has waited keeps its place. One that is due just now takes the database's time, which may be behind ours.
	case waited < 0 || waited > time.Second:
		options.ScheduledAt = t.due
	}
	inserted, err := q.client.InsertTx(ctx, tx.SQL, t.job, &options)
	if err != nil {
		return 0, err
	}
	if !options.Pending {
		return inserted.Job.ID, nil
	}
	job, err := decode(inserted.Job)
	tx.AfterCommit(func() { q.runDirectly(job) })
	return job.ID, err
}

// ownerOf returns the server that River has handed a job to, or that is to run it directly.
func ownerOf(row *rivertype.JobRow) (string, error) {
	if n := len(row.AttemptedBy); n > 0 {
		return row.AttemptedBy[n-1], nil
	}
	var run directRun
	err := json.Unmarshal(row.Metadata, &run)
	return run.Server, err
}

// withdraw returns a stored job, and deletes it unless River has handed it out.
func (q *Queue) withdraw(ctx context.Context, tx *sqldb.Tx, id int64) (*river.Job[Job], error) {
	row, err := q.client.JobDeleteTx(ctx, tx.SQL, id)
	if errors.Is(err, rivertype.ErrJobRunning) {
		return q.stored(ctx, tx, id)
	} else if err != nil {
		return nil, err
	}
	return decode(row)
}

func (q *Queue) stored(ctx context.Context, tx *sqldb.Tx, id int64) (*river.Job[Job], error) {
	row, err := q.client.JobGetTx(ctx, tx.SQL, id)
	if err != nil {
		return nil, err
	}
	return decode(row)
}

func decode(row *rivertype.JobRow) (*river.Job[Job], error) {
	job := &river.Job[Job]{JobRow: row}
	return job, json.Unmarshal(row.EncodedArgs, &job.Args)
}

// schedulerDelay is more than River's scheduler can be late: it looks every 5 s, and a dead leader's term lasts 15 s.
const schedulerDelay = 30 * time.Second

// escapedNUL steps over escaped backslashes, so that it finds only real escapes.
var escapedNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`)

// beforeInsert replaces NUL, which PostgreSQL refuses, in a job's JSON. It also spares a job that is due soon the
// scheduler, as River does for a short snooze. Later ones are left to it, since each fetch would pass over them.
func beforeInsert(_ context.Context, job *rivertype.JobInsertParams) error {
	job.EncodedArgs = []byte(escapedNUL.Replace(string(job.EncodedArgs)))
	if job.ScheduledAt != nil && time.Until(*job.ScheduledAt) < schedulerDelay {
		job.State = rivertype.JobStateAvailable
	}
	return nil
}

// warningsOnly keeps River's routine chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
