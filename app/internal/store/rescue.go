package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// rescueInterval is how often a server looks for jobs that are marked as running and are not.
const rescueInterval = 5 * time.Second

// rescue hands back the jobs of servers that have ended, and those of this one whose end was never recorded.
func (s *Store) rescue(ctx context.Context) error {
	ctx, leave, err := s.db.peers.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err := s.republish(ctx); err != nil {
		return err
	}
	d, me := s.db.dialect, s.db.peers.name()
	owner := `COALESCE(` + d.jobOwner + `, '')`
	departed, err := column[string](s.db.QueryContext(ctx, `
		SELECT owner FROM (SELECT `+owner+` AS owner FROM river_job WHERE state = 'running' UNION SELECT leader_id FROM river_leader) owners
		WHERE owner <> $1 AND `+d.departed, me))
	if err != nil {
		return err
	}
	mine, err := column[int64](s.db.QueryContext(ctx, `SELECT id FROM river_job WHERE state = 'running' AND `+owner+` = $1`, me))
	if err != nil {
		return err
	}
	stranded := s.running.stranded(mine)
	if len(departed)+len(stranded) == 0 {
		return nil
	}
	handBack := `UPDATE river_job SET state = 'available' WHERE state = 'running' AND ` + owner + ` = $1`
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, name := range departed {
			// The replica may have come back since. Its lead would keep scheduled jobs waiting.
			still := ` AND (SELECT ` + d.departed + ` FROM (SELECT $1 AS owner) named)`
			for _, statement := range []string{handBack, `DELETE FROM river_leader WHERE leader_id = $1`} {
				if _, err := tx.ExecContext(ctx, statement+still, name); err != nil {
					return err
				}
			}
		}
		for _, id := range stranded {
			if _, err := tx.ExecContext(ctx, handBack+` AND id = $2`, me, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// republish has the checks of the jobs that were cut off written again. The store refused their writes,
// but a request to GitHub may have been on its way, and have arrived after that of the lock's next holder.
func (s *Store) republish(ctx context.Context) error {
	jobs := s.running.takeDoubted()
	for i, job := range jobs {
		err := s.transactIn(ctx, job.Repo.ID, func(tx *sql.Tx) error {
			heads, err := column[string](tx.QueryContext(ctx,
				`SELECT head FROM heads WHERE repo_id = $1 AND subject = $2 UNION SELECT $3 WHERE $3 <> ''`, job.Repo.ID, job.Subject, job.Head))
			for _, head := range heads {
				if err == nil {
					err = s.enqueue(ctx, tx, Job{Delivery: job.Delivery, Repo: job.Repo, Head: head, Republish: true})
				}
			}
			return err
		})
		if err != nil {
			s.running.doubt(jobs[i:]...)
			return err
		}
	}
	return nil
}

// runningJobs is what this process knows of its jobs, and the database may not.
type runningJobs struct {
	mu sync.Mutex
	// active counts the runs of each job that are under way.
	active map[int64]int
	// idle has the jobs that were marked as ours at the last look, and have not run since before it.
	idle map[int64]bool
	// doubted has the jobs that were cut off.
	doubted []Job
}

func (r *runningJobs) add(id int64) (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.active == nil {
		r.active = map[int64]int{}
	}
	r.active[id]++
	delete(r.idle, id)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.active[id]--; r.active[id] == 0 {
			delete(r.active, id)
		}
	}
}

// stranded returns those of the jobs marked as ours that have been idle for two looks. One is
// not enough, since a job is marked a moment before it starts, and until a moment after it ends.
func (r *runningJobs) stranded(marked []int64) (ids []int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	idle := map[int64]bool{}
	for _, id := range marked {
		if r.idle[id] {
			ids = append(ids, id)
		} else if r.active[id] == 0 {
			idle[id] = true
		}
	}
	r.idle = idle
	return ids
}

func (r *runningJobs) doubt(jobs ...Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doubted = append(r.doubted, jobs...)
}

func (r *runningJobs) takeDoubted() []Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	jobs := r.doubted
	r.doubted = nil
	return jobs
}
