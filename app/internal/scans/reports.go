package scans

import (
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
)

type reportKey struct {
	repo int64
	// name chooses among the operator's entries.
	name string
	Key
}

// A keptReport is a report with the time of its scan.
type keptReport struct {
	report *detectors.Report
	made   time.Time
}

// isCurrent is false once a held bump has come of age, or what was looked up about any bump is stale.
func (k keptReport) isCurrent() bool {
	looksUp := slices.ContainsFunc(k.report.Findings, func(f detectors.Finding) bool { return f.Bump != nil && f.Bump.Standing != "" })
	return (!looksUp || time.Since(k.made) < github.VersionLifetime) &&
		!slices.ContainsFunc(RoutineTimes(k.report), func(at time.Time) bool { return !time.Now().Before(at) })
}

// RoutineTimes returns when each of a report's held bumps comes of age.
func RoutineTimes(report *detectors.Report) (times []time.Time) {
	for _, f := range report.Findings {
		if f.Hold && f.Bump != nil && !f.Bump.RoutineAt.IsZero() {
			times = append(times, f.Bump.RoutineAt)
		}
	}
	return times
}
