package limit

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// ErrExceeded is wrapped by the error of a scan that passed a cap.
var ErrExceeded = errors.New("limit reached")

// A Budget is what one scan may spend. The first error sticks: a cap that was passed, a read that
// failed, or the end of the context. It is safe for concurrent use.
type Budget struct {
	// Stay is optional, and makes Spend wait for room.
	Stay *Stay

	ctx   context.Context
	err   atomic.Pointer[error]
	spent []atomic.Int64
}

// NewBudget returns a budget that ends with ctx.
func NewBudget(ctx context.Context) *Budget {
	return &Budget{ctx: ctx, spent: make([]atomic.Int64, len(all))}
}

// Err returns the first error. It is cheap enough for any loop.
func (b *Budget) Err() error {
	if err := b.err.Load(); err != nil {
		return *err
	}
	return b.ctx.Err()
}

// Fail records an error, unless it is nil or one came first.
func (b *Budget) Fail(err error) {
	if err != nil {
		first := err
		b.err.CompareAndSwap(nil, &first)
	}
}

// Allows ends the scan if a size, count or depth is past a cap, and reports whether the scan may go on.
func (b *Budget) Allows(c *Cap, amount int) bool {
	if amount > c.Max && b.Err() == nil {
		b.Fail(fmt.Errorf("%w: %s", ErrExceeded, c))
	}
	return b.Err() == nil
}

// Spent returns what the scan has spent under a cap.
func (b *Budget) Spent(c *Cap) int { return int(b.spent[c.index].Load()) }

// Spend is Allows for the sum of all that the scan has spent under a cap.
func (b *Budget) Spend(c *Cap, amount int) bool {
	return b.Allows(c, int(b.spent[c.index].Add(int64(amount)))) && (b.Stay == nil || c.weight() == 0 || b.Reserve(amount*c.weight()))
}

// ResetTo gives back all that has been spent under a cap since Spent gave an amount. A cap that was passed stays so.
func (b *Budget) ResetTo(c *Cap, amount int) { b.Spend(c, amount-b.Spent(c)) }
