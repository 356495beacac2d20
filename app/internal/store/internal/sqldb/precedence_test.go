package sqldb

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestJobsGiveWayToDeliveriesButNotForEver(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := newPrecedence(2)
		var written atomic.Int32
		job := func() {
			done, err := p.await(Yielding(t.Context()), 1)
			if err != nil {
				t.Error(err)
				return
			}
			written.Add(1)
			done()
		}
		want := func(writes int32, when string) {
			t.Helper()
			if synctest.Wait(); written.Load() != writes {
				t.Errorf("%s, jobs have written %d times, want %d", when, written.Load(), writes)
			}
		}
		delivered, err := p.await(t.Context(), 2)
		if err != nil {
			t.Fatal(err)
		}
		for range 3 {
			go job()
		}
		want(0, "during a delivery")
		time.Sleep(longestYield)
		want(1, "during a long delivery")
		delivered()
		want(3, "after it")
	})
}
