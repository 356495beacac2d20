package github

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// LimitedUntil reports whether a rate limit is among the causes of an error, and when it ends.
// If installation is false, only this caller must wait: see WithAllowance.
func LimitedUntil(err error) (until time.Time, installation, ok bool) { return wire.LimitedUntil(err) }

// WithAllowance lets the work done under ctx make a number of reads outright. Further ones fail with a limit
// once less than a third of the installation's quota is left.
func WithAllowance(ctx context.Context, calls int) context.Context {
	return wire.WithAllowance(ctx, calls)
}

// Quotas returns how many calls each installation has left, for those to which GitHub has said.
func (a *App) Quotas() map[int64]int {
	quotas := map[int64]int{}
	for _, id := range a.sessions.Keys() {
		if s, ok := a.sessions.Peek(id); ok {
			if left, known := s.meter.Left(); known {
				quotas[id] = left
			}
		}
	}
	return quotas
}
