package sqldb

import (
	"context"
	"sync"
)

// Lock waits until no other user of the database holds key, on any replica, and takes it. Hold one key at a time.
// Do the work under held: it ends with unlock or if the lock is lost, and its writes are then refused.
func (db *DB) Lock(ctx context.Context, key string) (held context.Context, unlock func(), err error) {
	var unlockPeers func()
	if err = db.locks.wait(ctx, key); err == nil {
		if held, unlockPeers, err = db.peers.lock(ctx, key); err != nil {
			db.locks.free(key)
		}
	}
	if err != nil {
		return nil, nil, Wrap("wait for lock "+key, err)
	}
	return held, func() {
		unlockPeers()
		db.locks.free(key)
	}, nil
}

// keyedLocks order the users of a key within this process, so that only one of them contends with other replicas.
type keyedLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *keyedLocks) wait(ctx context.Context, key string) error {
	for {
		freed, taken := l.take(key)
		if taken {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *keyedLocks) take(key string) (freed <-chan struct{}, taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if freed, ok := l.held[key]; ok {
		return freed, false
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[key] = make(chan struct{})
	return nil, true
}

func (l *keyedLocks) free(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.held[key])
	delete(l.held, key)
}
