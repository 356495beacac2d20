package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// notStarted selects the rows of river_job that wait. No index serves it, so none is chosen in place of a better one.
const notStarted = `state NOT IN ('running', 'completed', 'cancelled', 'discarded')`

// jobRow reads River's row of a job.
func (q *Queue) jobRow(ctx context.Context, tx *sqldb.Tx, id int64) (*river.Job[Job], error) {
	row, err := q.client.JobGetTx(ctx, tx.SQL, id)
	if err != nil {
		return nil, err
	}
	job := &river.Job[Job]{JobRow: row}
	return job, json.Unmarshal(row.EncodedArgs, &job.Args)
}

// rewrite makes River's row, which tx has locked, say what a ticket does.
func rewrite(ctx context.Context, tx *sqldb.Tx, t ticket) error {
	args, err := json.Marshal(t.job)
	row := rivertype.JobInsertParams{Args: t.job, EncodedArgs: args}
	if err := errors.Join(err, storableJob(ctx, &row)); err != nil {
		return err
	}
	return tx.Exec(ctx, `
		UPDATE river_job SET args = jsonb(CAST($2 AS TEXT)), queue = $3, priority = $4, state = $5, scheduled_at = $6 WHERE id = $1`,
		t.id, string(row.EncodedArgs), t.lane.queue(), t.lane.priority(), stateUntil(t.due), riverTime(t.due))
}

// stateUntil returns River's state for a job that is due at the given time. Every fetch has to pass over the
// available jobs that are not due, while a scheduled one needs the scheduler, which looks 5 s ahead every 5 s.
func stateUntil(due time.Time) string {
	if time.Until(due) > 10*time.Second {
		return "scheduled"
	}
	return "available"
}

// riverTime writes a time so that PostgreSQL reads it, and SQLite sorts it among River's own.
func riverTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.000-07:00") }

// escapedNUL steps over escaped backslashes, so that it finds only real escapes.
var escapedNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`)

// storableJob replaces NUL, which PostgreSQL refuses, in a job's JSON. That is valid UTF-8 already.
func storableJob(_ context.Context, job *rivertype.JobInsertParams) error {
	job.EncodedArgs = []byte(escapedNUL.Replace(string(job.EncodedArgs)))
	return nil
}

// wakeWorkers has a lane's workers look for jobs once tx has committed. River does so only for
// the jobs that it inserts, and not for one that follows another closely.
func (q *Queue) wakeWorkers(ctx context.Context, tx *sqldb.Tx, l lane) error {
	return q.client.Driver().UnwrapExecutor(tx.SQL).NotifyMany(ctx, &riverdriver.NotifyManyParams{
		Topic: "river_insert", Payload: []string{fmt.Sprintf(`{"queue": %q}`, l.queue())},
	})
}
