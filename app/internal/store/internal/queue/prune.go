package queue

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// pruneRules name what the queue leaves behind, tickets aside. A finished job needs none: River deletes it.
var pruneRules = []sqldb.PruneRule{
	{
		Change: `DELETE FROM paced`, Table: "paced", Key: "installation, repo_id, subject",
		Where: `due < $1`, Age: time.Hour,
	},
	{
		Change: `DELETE FROM pauses`, Table: "pauses", Key: "installation",
		Where: `ends_at < $1`, Age: time.Hour,
	},
	{
		Change: `DELETE FROM crashes`, Table: "crashes", Key: "likeness, server",
		Where: `found_at < $1 AND NOT EXISTS (SELECT 1 FROM queued WHERE queued.likeness = crashes.likeness)`, Age: crashesKeptFor,
	},
}

// Prune deletes what the queue no longer needs. Replicas may call it at the same time.
func (q *Queue) Prune(ctx context.Context, now time.Time) error {
	overdue, err := sqldb.Column[int64](ctx, q.db, `SELECT job_id FROM queued WHERE due < $1`, now.Add(-time.Hour).UnixMilli())
	for ids := range slices.Chunk(overdue, sqldb.BatchRows) {
		if err == nil {
			err = q.db.Transact(ctx, func(tx *sqldb.Tx) error { return q.dropEnded(ctx, tx, ids) })
		}
	}
	if err != nil {
		return sqldb.Wrap("prune queued", err)
	}
	return q.db.Prune(ctx, now, pruneRules)
}

// dropEnded deletes the tickets of those jobs that are finished or gone. River itself ends a job that it cannot read.
func (q *Queue) dropEnded(ctx context.Context, tx *sqldb.Tx, ids []int64) error {
	listed, err := q.client.JobListTx(ctx, tx.SQL, river.NewJobListParams().IDs(ids...).First(len(ids)))
	if err != nil {
		return err
	}
	for _, id := range ids {
		if slices.ContainsFunc(listed.Jobs, func(job *rivertype.JobRow) bool { return job.ID == id && job.FinalizedAt == nil }) {
			continue
		}
		if err := tx.Exec(ctx, `DELETE FROM queued WHERE job_id = $1`, id); err != nil {
			return err
		}
	}
	return nil
}
