package sqldb

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// longestYield keeps a lasting flood of deliveries from stopping jobs altogether.
const longestYield = 25 * time.Millisecond

// precedence orders this process's writes so that a delivery, for whose answer GitHub is waiting,
// does not queue behind a write of every worker. Jobs line up apart, and the first in a line gives way.
type precedence struct {
	// A repository always uses the same line, so that its writes wait here and not each on a connection.
	lines []line

	mu     sync.Mutex
	urgent int
	// calm is closed when urgent falls to 0.
	calm chan struct{}
}

// A line serves in the order of arrival. One job's write at a time may join it.
type line struct{ all, jobs *semaphore.Weighted }

func newPrecedence(lines int) *precedence {
	p := &precedence{calm: make(chan struct{})}
	close(p.calm)
	for range lines {
		p.lines = append(p.lines, line{semaphore.NewWeighted(1), semaphore.NewWeighted(1)})
	}
	return p
}

type yieldingKey struct{}

// Yielding marks the writes made under a context as those of a job.
func Yielding(ctx context.Context) context.Context {
	return context.WithValue(ctx, yieldingKey{}, true)
}

// await returns when a write may ask the database for its turn. Call done after the write.
func (p *precedence) await(ctx context.Context, repo int64) (done func(), err error) {
	l := p.lines[uint64(repo)%uint64(len(p.lines))]
	if ctx.Value(yieldingKey{}) == nil {
		p.count(+1)
		done = func() { p.count(-1) }
	} else {
		if err := l.jobs.Acquire(ctx, 1); err != nil {
			return nil, context.Cause(ctx)
		}
		done = func() { l.jobs.Release(1) }
		select {
		case <-p.count(0):
		case <-time.After(longestYield):
		}
	}
	if err := l.all.Acquire(ctx, 1); err != nil {
		done()
		return nil, context.Cause(ctx)
	}
	leave := done
	return func() {
		l.all.Release(1)
		leave()
	}, nil
}

// count changes the number of urgent writes, and returns a channel that is closed once there is none.
func (p *precedence) count(change int) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.urgent
	switch p.urgent += change; {
	case before == 0 && p.urgent > 0:
		p.calm = make(chan struct{})
	case before > 0 && p.urgent == 0:
		close(p.calm)
	}
	return p.calm
}
