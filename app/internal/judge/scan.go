package judge

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A comparison says what a commit is judged against.
type comparison struct {
	baseline string
	// direct compares the two trees, and not the commit with a merge base. An empty baseline then has no files.
	direct bool
}

func directly(baseline string) comparison { return comparison{baseline: baseline, direct: true} }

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
func (p *pass) scan(ctx context.Context, r rules, against comparison, head string) (*detectors.Report, error) {
	if against == directly(head) {
		return &detectors.Report{Verdict: detectors.Pass}, nil
	}
	key := scanKey{against, p.repo.ID, head, r.commit, r.policy.Strict(), r.floor != nil && r.floor.Strict(), r.floor != nil && r.floor.Mode == policy.ModeObserve}
	if kept, ok := p.reports.Get(key); ok && kept.isCurrent() {
		return kept.report, p.awaitRoutine(ctx, kept.report)
	}
	read := p.repo.Reader().Change
	if against.direct {
		read = p.repo.Reader().DirectChange
	}
	change, err := read(ctx, against.baseline, head)
	if err != nil {
		return nil, err
	}
	change.Policy, change.PolicyError, change.Cache = r.policy, r.broken, p.derived
	change.Floor = r.floor
	change.Releases = p.repo.Releases()
	report, err := detectors.Scan(ctx, change)
	if err != nil {
		return nil, err
	}
	p.reports.Add(key, keptReport{report, time.Now()})
	return report, p.awaitRoutine(ctx, report)
}
