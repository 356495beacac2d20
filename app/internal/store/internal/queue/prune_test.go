package queue

import (
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

func TestPruneDropsOnlyTheTicketsOfJobsThatHaveEnded(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		const jobs = sqldb.BatchRows + 3
		ctx, q := t.Context(), newRig(t, location)
		for number := range jobs {
			q.add(pullEvent(10, number+1, "a"))
		}
		ids := dbtest.Must(sqldb.Column[int64](ctx, q.db, `SELECT job_id FROM queued ORDER BY job_id`))(t)
		dbtest.Must(q.client.JobCancel(ctx, ids[0]))(t)
		dbtest.Must(q.client.JobDelete(ctx, ids[jobs-1]))(t)
		check(t, q.Prune(ctx, time.Now().Add(2*time.Hour)))
		q.wantJobs(jobs-2, jobs-2)
	})
}
