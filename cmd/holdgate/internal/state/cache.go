package state

import (
	"context"
	"os"
	"path/filepath"
)

// A Cache is the detectors.Store of one checkout. Its failures only cost time.
type Cache struct{ dir string }

// CacheOf returns that of the checkout at top.
func CacheOf(top string) (Cache, error) {
	dir, err := pathOf("derived", top)
	return Cache{dir}, err
}

// Load implements detectors.Store.
func (c Cache) Load(_ context.Context, key string) []byte {
	value, _ := os.ReadFile(filepath.Join(c.dir, key))
	return value
}

// Save implements detectors.Store.
func (c Cache) Save(_ context.Context, key string, value []byte) {
	const keptValues, keptCheckouts = 8, 16
	if WriteFile(filepath.Join(c.dir, key), value, 0o600) == nil {
		prune(c.dir, keptValues)
		prune(filepath.Dir(c.dir), keptCheckouts)
	}
}
