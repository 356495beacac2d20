package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
)

// directRuns are the jobs that this server starts as soon as it has queued them, since on SQLite River looks for
// new jobs only every 50 ms. River keeps such a job as pending, and hands it to no worker. If it is left
// there, rescue queues it again. Only jobs of the prompt lane are run so, and about as many at once as that has workers.
type directRuns struct {
	mu sync.Mutex
	// ctx is nil unless the server takes jobs.
	ctx     context.Context //nolint:containedctx // a job outlives the request that queues it
	running sync.WaitGroup
	count   atomic.Int32
}

// A directRun is the metadata of a pending job, and so is stored data.
type directRun struct {
	Server string `json:"server"`
}

// open lets jobs start until ctx ends, and gives them stopTimeout more. The channel is closed once all have ended.
func (d *directRuns) open(ctx context.Context) (stopped <-chan struct{}) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	d.setContext(lasting)
	ended := make(chan struct{})
	context.AfterFunc(ctx, func() {
		d.setContext(nil) //nolint:staticcheck // see ctx
		defer time.AfterFunc(stopTimeout, cancel).Stop()
		d.running.Wait()
		cancel()
		close(ended)
	})
	return ended
}

func (d *directRuns) setContext(ctx context.Context) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ctx = ctx
}

func (d *directRuns) takes(t ticket) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ctx != nil && d.count.Load() < promptWorkers && t.queue() == promptQueue && !t.due.After(time.Now())
}

// runDirectly is for a pending job that has been committed. If the server has begun to stop, it leaves the job to rescue.
func (q *Queue) runDirectly(job *river.Job[Job]) {
	q.direct.mu.Lock()
	defer q.direct.mu.Unlock()
	if q.direct.ctx == nil {
		return
	}
	ctx, cancel := context.WithTimeout(q.direct.ctx, jobTimeout)
	q.running.active.Store(job.ID, true)
	q.direct.count.Add(1)
	q.direct.running.Go(func() {
		defer q.direct.count.Add(-1)
		defer cancel()
		_ = q.handle(ctx, job) // It has logged the cause, and rescue finds the job.
	})
}
