package queue

import "sync"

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
