package judge

import (
	"context"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A keptReport is a report with the time of its scan.
type keptReport struct {
	report *detectors.Report
	made   time.Time
}

// isCurrent is false once a held bump has come of age, or what was looked up about any bump is stale.
func (k keptReport) isCurrent() bool {
	return !slices.ContainsFunc(k.report.Findings, func(f detectors.Finding) bool {
		return f.Bump != nil && f.Bump.Standing != "" && time.Since(k.made) >= github.VersionLifetime ||
			awaitsAge(f) && !time.Now().Before(f.Bump.RoutineAt)
	})
}

func awaitsAge(f detectors.Finding) bool {
	return f.Hold && f.Bump != nil && !f.Bump.RoutineAt.IsZero()
}

// awaitRoutine has the pass's commit judged again when the first of a report's held bumps comes of age.
func (v *view) awaitRoutine(ctx context.Context, report *detectors.Report) error {
	var times []time.Time
	for _, f := range report.Findings {
		if awaitsAge(f) {
			times = append(times, f.Bump.RoutineAt)
		}
	}
	if len(times) == 0 || v.head == "" {
		return nil
	}
	job := store.Job{Delivery: "routine-bump", Repo: v.repo.Repo, Head: v.head}
	return v.store.EnqueueAt(ctx, job, slices.MinFunc(times, time.Time.Compare))
}
