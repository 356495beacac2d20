package heal

import (
	"context"
	"time"
)

const (
	Interval       = healInterval
	QuickAsks      = quickAsks
	MostAsks       = mostAsks
	SeekInterval   = seekInterval
	SeeksPerSurvey = seeksPerSurvey
	LogLag         = logLag
)

var RoundJob = roundJob

func (h *Healer) ApplyFloor(ctx context.Context) error { return h.applyFloor(ctx) }

func (h *Healer) TendAt(ctx context.Context, now time.Time, starting bool) error {
	return h.tend(ctx, now, starting)
}
