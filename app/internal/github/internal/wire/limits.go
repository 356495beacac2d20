package wire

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

// LimitedUntil finds the limit among the causes of an error. Of several, one on the whole installation comes first, and then the longest.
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

type allowanceKey struct{}

// WithAllowance gives ctx the number of calls that it may make from the kept share of a quota.
// A 304 is not counted, and neither is a write to a repository, since a pass must always be withdrawable.
func WithAllowance(ctx context.Context, calls int) context.Context {
	left := new(atomic.Int64)
	left.Store(int64(calls))
	return context.WithValue(ctx, allowanceKey{}, left)
}
