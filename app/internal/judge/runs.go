package judge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// governRuns cancels or starts the commit's workflow runs, and chooses the answers to its deploys.
func (p *pass) governRuns(ctx context.Context) error {
	p.standing = strictest(slices.DeleteFunc(slices.Clone(p.verdicts), func(v verdict) bool { return !v.governsRuns }))
	if !p.needsRuns() {
		return nil
	}
	r, err := p.view.rules(ctx)
	if err != nil {
		return err
	}
	if cleared, err := p.view.wasCleared(ctx, p.head); err != nil {
		return err
	} else if cleared {
		p.standing = gate.Passed
	}
	errs := []error{p.steerRuns(ctx, r), p.judgeDeploys(ctx, r)}
	if !github.IsFinal(p.runs.err) {
		errs = append(errs, p.runs.err)
	}
	return errors.Join(errs...)
}

func (p *pass) steerRuns(ctx context.Context, r rules) error {
	s := &steering{
		scope: p.scope, view: p.view, pulls: p.pulls, runs: p.runs, rules: r,
		verdicts: p.verdicts, standing: p.standing, cancellations: p.cancellations,
	}
	notes, err := s.steer(ctx)
	p.unfinished, p.withheld = s.unfinished, s.withheld
	for i := range p.verdicts {
		if v := &p.verdicts[i]; v.governsRuns {
			v.notes = append(v.notes, notes...)
		}
	}
	return err
}

// needsRuns reports whether the commit's runs are worth listing. Those of one that simply passes are not.
func (p *pass) needsRuns() bool {
	asked := p.job.Subject == "" || p.job.Subject.Kind() == gate.DeployKind || p.job.Republish
	leftUnjudged := p.job.Head == p.head && len(p.verdicts) == 0
	return asked || leftUnjudged || p.standing == gate.Held || p.standing == gate.Released ||
		p.owesAction() || len(p.abandoned) > 0 || slices.ContainsFunc(p.verdicts, startsForkRuns)
}

func (p *pass) owesAction() bool {
	return len(p.deploys) > 0 || slices.ContainsFunc(p.cancellations, store.Cancellation.Owed)
}

// idle reports whether news of a run can be passed over, which keeps the many runs of clean commits cheap.
func (p *pass) idle(ctx context.Context) bool {
	if p.owesAction() {
		return false
	}
	clears := len(p.latest) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(p.latest)), func(r store.Run) bool { return !r.State.Clears() })
	busy := slices.ContainsFunc(p.runs.all(ctx), func(run github.Run) bool {
		return run.Status == RunWaiting || isHeldByGitHub(run) || run.Status != runCompleted && !clears
	})
	return !busy && (p.runs.err == nil || github.IsFinal(p.runs.err))
}
