package store

import (
	"context"
	"sync"
	"time"
)

// longestYield keeps a lasting flood of deliveries from stopping jobs altogether.
const longestYield = 25 * time.Millisecond

// precedence orders this process's writes so that a delivery, for whose answer GitHub is waiting,
// does not queue behind a write of every worker. Jobs line up apart, and the first in a line gives way.
type precedence struct {
	// lines are fewer than the connections that write, unless there is one. A repository always uses the same.
	lines []chan struct{}

	mu     sync.Mutex
	urgent int
	// calm is closed when urgent falls to 0.
	calm chan struct{}
}

func newPrecedence(lines int) *precedence {
	p := &precedence{calm: make(chan struct{})}
	close(p.calm)
	for range lines {
		p.lines = append(p.lines, make(chan struct{}, 1))
	}
	return p
}

type yieldingKey struct{}

// yielding marks the writes made under a context as those of a job.
func yielding(ctx context.Context) context.Context {
	return context.WithValue(ctx, yieldingKey{}, true)
}

// await returns when a write may ask the database for its turn. Call done after the write.
func (p *precedence) await(ctx context.Context, repo int64) (done func(), err error) {
	if ctx.Value(yieldingKey{}) == nil {
		p.count(+1)
		return func() { p.count(-1) }, nil
	}
	line := p.lines[uint64(repo)%uint64(len(p.lines))]
	select {
	case line <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case <-p.count(0):
	case <-time.After(longestYield):
	}
	return func() { <-line }, nil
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
