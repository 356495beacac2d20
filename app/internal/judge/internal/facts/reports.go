package facts

import (
	"cmp"
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/detectors"
)

// unread stands for a report that is not known. It holds, so that even a discarded decision lets nothing through.
var unread = &detectors.Report{Verdict: detectors.Hold, Findings: []detectors.Finding{{ID: "unread", Hold: true}}}

func (k *Known) report(r gate.Rules, against scans.Baseline, head string) optional[*detectors.Report] {
	request := scans.Request{Rules: r, Against: against, Head: head, Crashes: k.Crashes}
	found := ask(k, &k.fetched.reports, request.Key(), func(ctx context.Context) (optional[*detectors.Report], error) {
		return optionally(k.from.Scanner.Scan(ctx, k.from.GitHub, request))
	})
	found.value = cmp.Or(found.value, unread)
	return found
}

// Report returns the scan of a commit that must exist.
func (k *Known) Report(r gate.Rules, against scans.Baseline, head string) *detectors.Report {
	return k.report(r, against, head).need(k)
}

// ReportIfAny reports false if GitHub lacks either commit.
func (k *Known) ReportIfAny(r gate.Rules, against scans.Baseline, head string) (*detectors.Report, bool) {
	found := k.report(r, against, head)
	return found.value, found.absence == nil
}

// Passes reports whether nothing in a commit holds.
func (k *Known) Passes(r gate.Rules, against scans.Baseline, head string) bool {
	return k.Report(r, against, head).Verdict == detectors.Pass
}

// RoutineTimes returns when the held bumps of all the reports so far come of age.
func (k *Known) RoutineTimes() (times []time.Time) {
	for _, found := range k.fetched.reports {
		if found.absence == nil {
			times = append(times, scans.RoutineTimes(found.value)...)
		}
	}
	return times
}
