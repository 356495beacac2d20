package limit

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestLargeScansTakeTurns(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ values, atOnce int32 }{{1000, 10}, {50_000, 4}, {1_000_000, 1}} {
		synctest.Test(t, func(t *testing.T) {
			var room Room
			var running, done atomic.Int32
			end := make(chan struct{})
			for range 10 {
				go func() {
					budget := NewBudget(t.Context())
					budget.Stay = room.Enter()
					defer budget.Stay.Leave()
					if budget.Spend(ParsedValues, int(test.values)) {
						running.Add(1)
						<-end
						done.Add(1)
					}
				}()
			}
			if synctest.Wait(); running.Load() != test.atOnce {
				t.Errorf("%+v: %d ran at once", test, running.Load())
			}
			close(end)
			if synctest.Wait(); done.Load() != 10 {
				t.Errorf("%+v: %d ended", test, done.Load())
			}
		})
	}
}

func TestAWaitForRoomEndsWithItsContext(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var room Room
		ctx, cancel := context.WithCancel(t.Context())
		first, second := NewBudget(t.Context()), NewBudget(ctx)
		first.Stay, second.Stay = room.Enter(), room.Enter()
		first.Reserve(64 << 20)
		go cancel()
		if second.Reserve(64<<20) || !errors.Is(second.Err(), context.Canceled) {
			t.Errorf("got %v", second.Err())
		}
	})
}
