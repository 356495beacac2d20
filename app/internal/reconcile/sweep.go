package reconcile

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// sweep has open pull requests judged again if their verdicts may have changed with the job's protected branch.
// Surfaces count from when they reach its tip, which pull requests are compared with, and a policy from when it is cleared.
func (p *pass) sweep(ctx context.Context) error {
	ctx, unlock, err := p.store.Lock(ctx, fmt.Sprintf("%d/%s", p.repo.ID, p.job.Subject))
	if err != nil {
		return err
	}
	defer unlock()
	_, name := p.job.Subject.Split()
	last, err := p.store.LastSweep(ctx, p.repo.ID, name)
	if err != nil {
		return err
	}
	r, err := p.rules(ctx)
	if err != nil {
		return err
	}
	b, err := p.protected(ctx, name)
	if errors.Is(err, errNoBranch) {
		return nil
	} else if err != nil {
		return err
	}
	into, changed := "", false
	if name == p.repo.DefaultBranch {
		changed, err = p.policyChanged(ctx, last.Cleared, b.cleared)
	}
	if err == nil && !changed {
		into = name
		changed, err = p.anyFindingOnTheWay(ctx, r, last.Tip, b.tip)
	}
	// What can no longer be compared, as after a force-push, may have changed.
	if _, unreadable := errors.AsType[*policy.Error](err); changed || unreadable || errors.Is(err, github.ErrNotFound) {
		err = p.judgeOpenPulls(ctx, p.repo, into)
	}
	if err != nil {
		return err
	}
	return p.store.SaveSweep(ctx, p.repo.ID, name, store.Sweep{Tip: b.tip, Cleared: b.cleared})
}

func (p *pass) policyChanged(ctx context.Context, from, to string) (bool, error) {
	before, err := p.policyFile(ctx, from)
	if err != nil {
		return false, err
	}
	after, err := p.policyFile(ctx, to)
	return err == nil && !bytes.Equal(before, after), err
}

func (p *pass) anyFinding(ctx context.Context, r rules, from, to string) (bool, error) {
	report, err := p.scan(ctx, r, directly(from), to)
	return err == nil && len(report.Findings) > 0, err
}
