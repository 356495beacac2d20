package store

import (
	"path/filepath"
	"testing"

	"github.com/holdgate/holdgate/fixtures/pgtest"
)

// eachDatabase runs a test, in parallel, with the location of an empty database of each kind.
func eachDatabase(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, filepath.Join(t.TempDir(), "a name?with #marks%.db"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, pgtest.New(t))
	})
}
