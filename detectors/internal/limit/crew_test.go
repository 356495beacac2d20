package limit

import (
	"context"
	"strings"
	"testing"
)

func TestAwait(t *testing.T) {
	t.Parallel()
	const large = 1 << 20
	ctx, cancel := context.WithCancel(t.Context())
	budget := NewBudget(ctx)
	if got := Await(budget, large, func() int { return 7 }); got != 7 {
		t.Errorf("got %d, want the work's result", got)
	}
	func() {
		defer func() {
			if cause, _ := recover().(string); !strings.HasPrefix(cause, "fault\n") {
				t.Errorf("the caller recovers %v, want the work's panic", cause)
			}
		}()
		Await(budget, large, func() int { panic("fault") })
	}()
	got := Await(budget, large, func() int {
		cancel()
		<-t.Context().Done()
		return 7
	})
	if got != 0 || budget.Err() == nil {
		t.Errorf("once cancelled, got %d and the error %v", got, budget.Err())
	}
}
