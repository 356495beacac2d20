package queue

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// rescueInterval is how often a server looks for jobs that are marked as running and are not.
const rescueInterval = 5 * time.Second

// rescue hands back the jobs of servers that have ended, and those of this one whose end was never recorded.
func (q *Queue) rescue(ctx context.Context) error {
	ctx, leave, err := q.db.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err := q.republish(ctx); err != nil {
		return err
	}
	d, me := q.db.Dialect, q.db.ServerName()
	owner := `COALESCE(` + d.JobOwner + `, '')`
	departed, err := sqldb.Column[string](ctx, q.db, `
		SELECT owner FROM (SELECT `+owner+` AS owner FROM river_job WHERE state = 'running' UNION SELECT leader_id FROM river_leader) owners
		WHERE owner <> $1 AND `+d.Departed, me)
	if err != nil {
		return err
	}
	mine, err := sqldb.Column[int64](ctx, q.db, `SELECT id FROM river_job WHERE state = 'running' AND `+owner+` = $1`, me)
	if err != nil {
		return err
	}
	stranded := q.running.stranded(mine)
	if len(departed)+len(stranded) == 0 {
		return nil
	}
	handBack := `UPDATE river_job SET state = 'available' WHERE state = 'running' AND ` + owner + ` = $1`
	return q.db.Transact(ctx, func(tx *sqldb.Tx) error {
		for _, name := range departed {
			// The replica may have come back since. Its lead would keep scheduled jobs waiting.
			still := ` AND (SELECT ` + d.Departed + ` FROM (SELECT $1 AS owner) named)`
			for _, statement := range []string{handBack, `DELETE FROM river_leader WHERE leader_id = $1`} {
				if err := tx.Exec(ctx, statement+still, name); err != nil {
					return err
				}
			}
		}
		for _, id := range stranded {
			if err := tx.Exec(ctx, handBack+` AND id = $2`, me, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// republish has the checks of the jobs that were cut off written again. Their writes were refused,
// but a request to GitHub may have been on its way, and have arrived after that of the lock's next holder.
func (q *Queue) republish(ctx context.Context) error {
	jobs := q.running.takeDoubted()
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
			q.running.doubt(jobs[i:]...)
			return err
		}
	}
	return nil
}
