package store

import (
	"context"
	"sync"
)

// Lock waits until no other user of the database holds key, and takes it. Hold one key at a time.
func (s *Store) Lock(ctx context.Context, key string) (held context.Context, unlock func(), err error) {
	for {
		released, taken := s.locks.take(key)
		if taken {
			return ctx, func() { s.locks.release(key) }, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, nil, wrap("wait for lock "+key, ctx.Err())
		}
	}
}

// keyedLocks live in memory, which suffices for a database that one process owns.
type keyedLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *keyedLocks) take(key string) (released <-chan struct{}, taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, ok := l.held[key]; ok {
		return released, false
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[key] = make(chan struct{})
	return nil, true
}

func (l *keyedLocks) release(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.held[key])
	delete(l.held, key)
}
