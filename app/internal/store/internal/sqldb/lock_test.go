package sqldb_test

import (
	"context"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestLock(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		db := dbtest.Open(t, location)
		_, unlock, err := db.Lock(t.Context(), "a")
		check(t, err)
		ended, end := context.WithCancel(t.Context())
		end()
		if _, _, err := db.Lock(ended, "a"); err == nil {
			t.Error("a held key was taken")
		}
		_, _, err = db.Lock(t.Context(), "b")
		check(t, err)
		go unlock()
		_, _, err = db.Lock(t.Context(), "a")
		check(t, err)
	})
}
