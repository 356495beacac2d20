package github

import (
	"context"
	"sync/atomic"
	"time"
)

// A limitError says that calls must wait. It wraps no refusal, so nothing takes it for one.
type limitError struct {
	until time.Time
	// everyCall is false if only a caller that is past its allowance must wait.
	everyCall bool
}

func (e *limitError) Error() string {
	until := e.until.UTC().Format(time.DateTime + " MST")
	if e.everyCall {
		return "GitHub's rate limit allows no call until " + until
	}
	return "the rest of GitHub's rate limit is kept for other work until " + until
}

// LimitedUntil reports whether a rate limit is among the causes of an error, and when it ends. If installation
// is false, only this caller must wait: see WithAllowance. Of several limits, one on the installation comes first.
func LimitedUntil(err error) (until time.Time, installation, ok bool) {
	var causes []error
	switch e := err.(type) { //nolint:errorlint // errors.As would stop at the first limit
	case *limitError:
		return e.until, e.everyCall, true
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	for _, cause := range causes {
		end, wide, limited := LimitedUntil(cause)
		if limited && (wide && !installation || wide == installation && end.After(until)) {
			until, installation, ok = end, wide, true
		}
	}
	return until, installation, ok
}

func isLimited(err error) bool {
	_, _, limited := LimitedUntil(err)
	return limited
}

type allowanceKey struct{}

// WithAllowance lets the work done under ctx make a number of reads outright. Further ones fail with a limit
// once less than a third of the installation's quota is left. A 304 is not counted, and neither is a write to a
// repository, since a pass must always be withdrawable.
func WithAllowance(ctx context.Context, calls int) context.Context {
	left := new(atomic.Int64)
	left.Store(int64(calls))
	return context.WithValue(ctx, allowanceKey{}, left)
}

// Quotas returns how many calls each installation has left, for those to which GitHub has said.
func (a *App) Quotas() map[int64]int {
	quotas := map[int64]int{}
	for _, id := range a.sessions.Keys() {
		if s, ok := a.sessions.Peek(id); ok {
			if left, known := s.meter.left(); known {
				quotas[id] = left
			}
		}
	}
	return quotas
}
