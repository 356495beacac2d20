package limit

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// A Crew does work beside a scan's own goroutine. A library's parser or search cannot be stopped, so once the
// budget's context ends, no call waits for it: the work in hand is left to end by itself, and the rest is dropped.
// Work must therefore read no snapshot, and what it changes may be read only after Wait has reported true.
type Crew struct {
	budget *Budget
	work   chan func()
	// left counts the workers, and the last closes done.
	left  atomic.Int32
	done  chan struct{}
	fault atomic.Pointer[string]
}

// Crew starts some workers, for which up to backlog pieces of work may wait. Call Wait to end them.
func (b *Budget) Crew(workers, backlog int) *Crew {
	c := &Crew{budget: b, work: make(chan func(), backlog), done: make(chan struct{})}
	c.left.Store(int32(workers)) //nolint:gosec // They are few.
	for range workers {
		go func() {
			for work := range c.work {
				c.do(work)
			}
			if c.left.Add(-1) == 0 {
				close(c.done)
			}
		}()
	}
	return c
}

func (c *Crew) do(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			c.fault.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
		}
	}()
	if c.budget.ctx.Err() == nil {
		work()
	}
}

// Go hands work over.
func (c *Crew) Go(work func()) {
	select {
	case c.work <- work:
	case <-c.budget.ctx.Done():
	}
}

// Wait reports whether all the work was done. It repeats a panic of the work, since only the scan's own goroutine
// has an owner who can recover from one.
func (c *Crew) Wait() bool {
	close(c.work)
	select {
	case <-c.done:
	case <-c.budget.ctx.Done():
	}
	if fault := c.fault.Load(); fault != nil {
		panic(*fault)
	}
	return c.budget.ctx.Err() == nil
}

// Await returns what work makes of a text of some size, or the zero value as soon as the budget's context ends.
// The work is as for a Crew.
func Await[T any](b *Budget, size int, work func() T) (none T) {
	const quick = 16 << 10
	if size <= quick || b.ctx.Done() == nil {
		return work()
	}
	var result T
	crew := b.Crew(1, 1)
	if crew.Go(func() { result = work() }); !crew.Wait() {
		return none
	}
	return result
}
