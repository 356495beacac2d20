package queue

import (
	"context"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// rescueInterval is how often a server looks for jobs that are marked as running and are not.
const rescueInterval = 5 * time.Second

// runningJobs is what this process knows of its jobs, and the database may not.
type runningJobs struct {
	// active has the ids of the jobs that a worker has.
	active sync.Map

	mu sync.Mutex
	// interrupted has the jobs that were cut off from the database.
	interrupted []Job
}

func (r *runningJobs) has(id int64) bool {
	_, active := r.active.Load(id)
	return active
}

func (r *runningJobs) cutOff(jobs ...Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interrupted = append(r.interrupted, jobs...)
}

func (r *runningJobs) takeCutOff() []Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	jobs := r.interrupted
	r.interrupted = nil
	return jobs
}

// rescue makes up for servers that have ended, and for the times when this one could not reach the database.
// River's own rescuer knows no dead server from a slow job, and so waits for longer than a job may take.
func (q *Queue) rescue(ctx context.Context) error {
	ctx, leave, err := q.db.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err := q.denyDeath(ctx); err != nil {
		return err
	}
	if err := q.republish(ctx); err != nil {
		return err
	}
	return q.reclaim(ctx, q.running.has)
}

// reclaim queues again the jobs of servers that are gone, and those of this one that are not to be kept.
func (q *Queue) reclaim(ctx context.Context, keep func(id int64) bool) error {
	const most = 10_000 // River's limit, and the workers of hundreds of replicas
	listed, err := q.client.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning, rivertype.JobStatePending).First(most))
	if err != nil {
		return err
	}
	for _, row := range listed.Jobs {
		owner, err := ownerOf(row)
		if err != nil {
			return err
		}
		if owner == q.db.ServerName() && keep(row.ID) {
			continue
		}
		if err := q.resume(ctx, row.ID, owner, keep); err != nil {
			return err
		}
	}
	return nil
}

// resume queues a job again if it still has its ticket, and its owner is gone, or is this server and does not keep it.
func (q *Queue) resume(ctx context.Context, id int64, owner string, keep func(id int64) bool) error {
	me := q.db.ServerName()
	forsaken := func(db sqldb.Querier) (bool, error) {
		return sqldb.Exists(ctx, db, `FROM queued, (SELECT CAST($2 AS TEXT) AS owner) AS named
			WHERE job_id = $1 AND (owner = $3 OR `+q.db.Dialect.Departed+`)`, id, owner, me)
	}
	if is, err := forsaken(q.db); err != nil || !is {
		return err
	}
	return q.db.Transact(ctx, func(tx *sqldb.Tx) error {
		// A worker may have got the job since, and the replica may have come back.
		if owner == me && keep(id) {
			return nil
		}
		if is, err := forsaken(tx); err != nil || !is {
			return err
		}
		t, err := q.take(ctx, tx, id)
		if err != nil || t == nil {
			return err
		}
		if t.started && owner != me {
			if err := blame(ctx, tx, t.job, owner); err != nil {
				return err
			}
			tx.AfterCommit(func() { q.logFor(t.job).WarnContext(ctx, "job resumes: its server vanished while it ran") })
		}
		return q.place(ctx, tx, *t)
	})
}

// republish has the checks of the jobs that were cut off written again. Their writes were refused,
// but a request to GitHub may have been on its way, and have arrived after that of the lock's next holder.
func (q *Queue) republish(ctx context.Context) error {
	jobs := q.running.takeCutOff()
	for i, job := range jobs {
		err := q.db.TransactIn(ctx, job.Repo.ID, func(tx *sqldb.Tx) error {
			heads, err := sqldb.Column[string](ctx, tx,
				`SELECT head FROM heads WHERE repo_id = $1 AND subject = $2 UNION SELECT $3 WHERE $3 <> ''`, job.Repo.ID, job.Subject, job.Head)
			for _, head := range heads {
				if err == nil {
					err = q.EnqueueIn(ctx, tx, Job{Delivery: job.Delivery, Repo: job.Repo, Head: head, Republish: true})
				}
			}
			return err
		})
		if err != nil {
			q.running.cutOff(jobs[i:]...)
			return err
		}
	}
	return nil
}
