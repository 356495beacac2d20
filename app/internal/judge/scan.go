package judge

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A scanCache has what scans keep from one job to the next.
type scanCache struct {
	derived *detectors.Cache
	reports *lru.Cache[scanKey, keptReport]
}

func newScanCache() *scanCache {
	const keptReports = 256
	reports, _ := lru.New[scanKey, keptReport](keptReports) // fails only for a size below 1
	return &scanCache{derived: detectors.NewCache(), reports: reports}
}

// A scanKey is all that a report depends on, but for its action bumps.
type scanKey struct {
	comparison
	repo                int64
	head, policyCommit  string
	strict, strictFloor bool
	// floorObserves can change when a repository is renamed.
	floorObserves bool
}

// scan judges head. Keeping reports saves work, and keeps the digest of a scan that ran out of
// API calls from shifting under its approver as the caches fill.
func (v *view) scan(ctx context.Context, r rules, against comparison, head string) (*detectors.Report, error) {
	if against == directly(head) {
		return &detectors.Report{Verdict: detectors.Pass}, nil
	}
	key := scanKey{against, v.repo.ID, head, r.commit, r.policy.Strict(), r.floor != nil && r.floor.Strict(), r.floor != nil && r.floor.Mode == policy.ModeObserve}
	if kept, ok := v.kept.reports.Get(key); ok && kept.isCurrent() {
		return kept.report, v.awaitRoutine(ctx, kept.report)
	}
	read := v.repo.Reader().Change
	if against.direct {
		read = v.repo.Reader().DirectChange
	}
	change, err := read(ctx, against.baseline, head)
	if err != nil {
		return nil, err
	}
	change.Policy, change.PolicyError, change.Cache = r.policy, r.broken, v.kept.derived
	change.Floor = r.floor
	change.Releases = v.repo.Releases()
	report, err := detectors.Scan(ctx, change)
	if err != nil {
		return nil, err
	}
	v.kept.reports.Add(key, keptReport{report, time.Now()})
	return report, v.awaitRoutine(ctx, report)
}
