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

// work is what a pass knows of the workflow runs and deploys of its commit.
type work struct {
	// runs and runsErr are set once runsListed is true.
	runs       []github.Run
	runsErr    error
	runsListed bool
	// requester is the run whose deploy the job is for. It has only an id if GitHub would not show it.
	requester     github.Run
	cancellations []store.Cancellation
	deploys       []waitingDeploy
	// abandoned are the branches of pull requests that have just closed unmerged.
	abandoned []gate.Source
	// standing is the verdict that governs runs and deploys, or "" if no crossing gives one.
	standing gate.State
	// unfinished asks for another pass shortly.
	unfinished bool
}

// What GitHub calls the states of a workflow run.
const (
	runCompleted = "completed"
	RunWaiting   = "waiting"
	runCancelled = "cancelled"
	heldByGitHub = "action_required"
)

func isHeldByGitHub(run github.Run) bool {
	return run.Status == heldByGitHub || run.Conclusion == heldByGitHub
}

func (p *pass) sourceOf(run github.Run) gate.Source {
	if p.isFromFork(run) {
		return gate.NewSource(run.HeadRepo.ID, run.HeadBranch)
	}
	return gate.NewSource(p.repo.ID, run.HeadBranch)
}

func (p *pass) isFromFork(run github.Run) bool {
	return run.HeadRepo.ID != 0 && run.HeadRepo.ID != p.repo.ID
}

// loadWork reads what the store has on the commit's runs and deploys.
func (p *pass) loadWork(ctx context.Context) (err error) {
	if run := p.requester; run.ID != 0 {
		if err := p.store.TieDeploys(ctx, p.repo.ID, run.ID, p.head, p.sourceOf(run), nil); err != nil {
			return err
		}
	}
	if p.cancellations, err = p.store.Cancellations(ctx, p.repo.ID, p.head); err != nil {
		return err
	}
	return p.loadDeploys(ctx)
}

// listRuns returns none if GitHub will not say, and leaves the cause in runsErr.
func (p *pass) listRuns(ctx context.Context) []github.Run {
	if !p.runsListed {
		p.runs, p.runsErr = p.repo.RunsAt(ctx, p.head)
		p.runsListed = true
	}
	return p.runs
}

// runWithID returns a run with only its id if GitHub will not show it.
func (p *pass) runWithID(ctx context.Context, id int64) (github.Run, error) {
	runs := p.listRuns(ctx)
	if i := slices.IndexFunc(runs, func(run github.Run) bool { return run.ID == id }); i >= 0 {
		return runs[i], nil
	}
	run, err := p.repo.Run(ctx, id)
	if github.IsFinal(err) {
		return github.Run{ID: id}, nil
	}
	return run, err
}

func (p *pass) hasOpenWork() bool {
	return len(p.deploys) > 0 || slices.ContainsFunc(p.cancellations, store.Cancellation.Owed)
}

// idle reports whether news of a run can be passed over, which keeps the many runs of clean commits cheap.
func (p *pass) idle(ctx context.Context) bool {
	if p.hasOpenWork() {
		return false
	}
	clears := len(p.latest) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(p.latest)), func(r store.Run) bool { return !r.State.Clears() })
	busy := slices.ContainsFunc(p.listRuns(ctx), func(run github.Run) bool {
		return run.Status == RunWaiting || isHeldByGitHub(run) || run.Status != runCompleted && !clears
	})
	return !busy && (p.runsErr == nil || github.IsFinal(p.runsErr))
}

// branchesOfRuns returns the pushes that have started runs here, in case their own events are late or lost.
func (p *pass) branchesOfRuns(ctx context.Context) ([]gate.Subject, error) {
	if !p.job.Runs && p.job.Run == 0 || len(p.abandoned) > 0 {
		return nil, nil
	}
	var subjects []gate.Subject
	for _, run := range append(slices.Clone(p.listRuns(ctx)), p.requester) {
		branch := run.HeadBranch
		if run.Status == runCompleted || p.isFromFork(run) || branch == "" || gate.IsQueueBranch(branch) || p.pullAnswersFor(branch) ||
			run.Event != "push" && run.Event != "workflow_dispatch" {
			continue
		}
		r, err := p.rules(ctx)
		if err != nil {
			return nil, err
		}
		stored, err := p.store.Branch(ctx, p.repo.ID, branch)
		if err != nil {
			return nil, err
		}
		if run.Event == "push" && !stored.Seen && p.isProtected(branch, r.policy) {
			continue // to see it before its push's event would take that push for cleared
		}
		if tip, err := p.tip(ctx, branch); err != nil && !errors.Is(err, errNoBranch) {
			return nil, err
		} else if tip == p.head {
			subjects = append(subjects, gate.PushSubject(branch))
		}
	}
	return subjects, nil
}

// hasWork reports whether the commit's runs are worth listing. Those of one that simply passes are not.
func (p *pass) hasWork() bool {
	asked := p.job.Subject == "" || p.job.Subject.Kind() == gate.DeployKind || p.job.Republish
	leftUnjudged := p.job.Head == p.head && len(p.verdicts) == 0
	return asked || leftUnjudged || p.standing == gate.Held || p.standing == gate.Released ||
		p.hasOpenWork() || len(p.abandoned) > 0 || slices.ContainsFunc(p.verdicts, startsForkRuns)
}

// holdWork does all for the commit's runs and deploys that its checks are to tell of.
func (p *pass) holdWork(ctx context.Context) error {
	p.standing = strictest(slices.DeleteFunc(slices.Clone(p.verdicts), func(v verdict) bool { return !v.onward }))
	if !p.hasWork() {
		return nil
	}
	r, err := p.rules(ctx)
	if err != nil {
		return err
	}
	if cleared, err := p.wasCleared(ctx, p.head); err != nil {
		return err
	} else if cleared {
		p.standing = gate.Passed
	}
	p.listRuns(ctx)
	errs := []error{p.steerRuns(ctx, r), p.judgeDeploys(ctx, r)}
	if !github.IsFinal(p.runsErr) {
		errs = append(errs, p.runsErr)
	}
	return errors.Join(errs...)
}
