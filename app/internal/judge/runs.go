package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// cancelGrace is how long a cancelled run may go on before it is forced to stop.
const cancelGrace = time.Second

// steerRuns cancels a held commit's workflow runs, and starts them again once it clears. This is a race: a run starts before we hear of it.
func (p *pass) steerRuns(ctx context.Context, r rules) error {
	var errs []error
	denied := false
	for i := range p.cancellations {
		// A re-run that is refused stays owed.
		if err := p.followUp(ctx, r, &p.cancellations[i]); errors.Is(err, github.ErrNoPermission) {
			denied = true
		} else {
			errs = append(errs, err)
		}
	}
	stray := len(p.verdicts) == 0 && p.standing == "" && !r.observes()
	cancels := (p.standing == gate.Held || stray) && r.policy.CI.Cancel
	denied = denied || cancels && errors.Is(p.runsErr, github.ErrNoPermission)
	for _, run := range p.runs {
		var err error
		if cancels {
			err = p.cancel(ctx, r, run)
		} else if p.mayStart(run) {
			err = p.start(ctx, r, run)
		}
		if denied = denied || errors.Is(err, github.ErrNoPermission); !github.IsFinal(err) {
			errs = append(errs, err)
		}
	}
	notes := p.runNotes(denied)
	for i := range p.verdicts {
		if v := &p.verdicts[i]; v.onward {
			v.notes = append(v.notes, notes...)
		}
	}
	return errors.Join(errs...)
}

func startsForkRuns(v verdict) bool {
	_, own := v.OwnBranch()
	return v.onward && v.Subject.Kind() == gate.PullKind && !own && v.Policy.CI.ApproveForks
}

// mayStart is false in observe mode, where a success does not mean that anyone has looked.
func (p *pass) mayStart(run github.Run) bool {
	return (p.standing == gate.Passed || p.standing == gate.Released) && isHeldByGitHub(run) &&
		slices.ContainsFunc(p.verdicts, func(v verdict) bool { return startsForkRuns(v) && v.Source == p.sourceOf(run) })
}

func (p *pass) start(ctx context.Context, r rules, run github.Run) error {
	held, err := p.takesHeldContent(ctx, r, run)
	if !held {
		_, err = p.repo.ApproveRun(ctx, run.ID)
	}
	return err
}

func (p *pass) cancel(ctx context.Context, r rules, run github.Run) error {
	// A run that waits is held already, and is asked about again when it moves on.
	if run.Status == runCompleted || run.Status == RunWaiting || isHeldByGitHub(run) {
		return nil
	}
	i := slices.IndexFunc(p.cancellations, func(c store.Cancellation) bool { return c.Run == run.ID && c.Attempt == run.Attempt })
	if i >= 0 && p.cancellations[i].Stage != store.Intended && p.cancellations[i].Stage != store.Denied {
		return nil
	}
	if spared, err := p.spares(ctx, r, run); err != nil || spared {
		return err
	}
	if p.standing == "" {
		if holds, err := p.strayHolds(ctx, r, run); err != nil || !holds {
			return err
		}
	}
	if i < 0 {
		i, p.cancellations = len(p.cancellations), append(p.cancellations, store.Cancellation{Run: run.ID, Attempt: run.Attempt})
	}
	c := &p.cancellations[i]
	if err := p.reach(ctx, c, store.Intended); err != nil {
		return err
	}
	switch accepted, err := p.repo.CancelRun(ctx, run.ID); {
	case errors.Is(err, github.ErrNoPermission):
		return p.reach(ctx, c, store.Denied)
	case err != nil && !github.IsFinal(err):
		return err
	case !accepted:
		return p.reach(ctx, c, store.Missed)
	}
	p.unfinished = true
	return p.reach(ctx, c, store.Cancelled)
}

// strayHolds judges a run whose branch has moved on or gone, as it will if someone pushes and at once covers their tracks.
// A fork's is left alone: its pull request may be yet to arrive, with a base whose verdict would never start it again.
func (p *pass) strayHolds(ctx context.Context, r rules, run github.Run) (bool, error) {
	if p.isFromFork(run) {
		return false, nil
	}
	against, err := p.strayComparison(ctx, r)
	if err != nil {
		return false, err
	}
	approved, err := p.approvedAlready(ctx, r, against, p.head)
	return !approved, err
}

// spares reports whether a run is one that may be half way through a release: a protected branch's, a tag's, or an approved deploy.
func (p *pass) spares(ctx context.Context, r rules, run github.Run) (bool, error) {
	deployed, err := p.store.RunsWithOutcome(ctx, p.repo.ID, p.head, string(github.Approve))
	switch {
	case err != nil || slices.Contains(deployed, run.ID):
		return true, err
	case slices.Contains([]string{"pull_request_target", "workflow_run", "merge_group", "release"}, run.Event):
		return true, nil // whatever branch they name, they are not its runs
	case p.isFromFork(run):
		return false, nil
	case p.isProtected(run.HeadBranch, r.policy):
		return true, nil
	case runsTestMerge(run):
		return false, nil
	}
	// A run does not say whether its name is a branch's or a tag's, so it must be known as the one and not be the other.
	pushers, err := p.store.Pushers(ctx, p.repo.ID, p.sourceOf(run))
	if err != nil || len(pushers) == 0 && !slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.Source == p.sourceOf(run) }) {
		return true, err
	}
	return p.repo.IsTag(ctx, run.HeadBranch)
}

// followUp takes a cancelled run a stage further.
func (p *pass) followUp(ctx context.Context, r rules, c *store.Cancellation) error {
	if !c.Owed() {
		return nil
	}
	run, err := p.runWithID(ctx, c.Run)
	switch {
	case err != nil || run.Status == "":
		return err
	case run.Attempt != c.Attempt || run.Status == runCompleted && run.Conclusion != runCancelled:
		return p.reach(ctx, c, store.Missed)
	case run.Status == runCompleted && p.standing.Clears():
		if held, err := p.takesHeldContent(ctx, r, run); held {
			return err
		}
		accepted, err := p.repo.Rerun(ctx, c.Run)
		if errors.Is(err, github.ErrNoPermission) || err != nil && !github.IsFinal(err) {
			return err
		} else if !accepted {
			return p.reach(ctx, c, store.Missed)
		}
		return p.reach(ctx, c, store.Restarted)
	case run.Status == runCompleted || c.Stage == store.Intended:
		return nil
	}
	p.unfinished = p.unfinished || c.Stage == store.Cancelled || p.standing.Clears()
	if c.Stage == store.Forced || c.Age < cancelGrace {
		return nil
	}
	if _, err := p.repo.ForceCancelRun(ctx, c.Run); err != nil && !github.IsFinal(err) {
		return err
	}
	return p.reach(ctx, c, store.Forced)
}

func (p *pass) reach(ctx context.Context, c *store.Cancellation, stage store.Stage) error {
	c.Stage = stage
	return p.store.SaveCancellation(ctx, p.repo.Repo, p.head, *c)
}

func (p *pass) runNotes(denied bool) (notes []string) {
	var cancelled, restarted int
	for _, c := range p.cancellations {
		switch c.Stage {
		case store.Cancelled, store.Forced:
			cancelled++
		case store.Restarted:
			restarted++
		case store.Denied:
			denied = denied || p.standing == gate.Held
		case store.Intended, store.Missed:
		}
	}
	if cancelled > 0 && p.standing == gate.Held {
		notes = append(notes, fmt.Sprintf("Workflow runs cancelled: %d. They run again on approval. "+
			"Cancelling is a race, so their first steps may have run.", cancelled))
	}
	if restarted > 0 && p.standing.Clears() {
		notes = append(notes, fmt.Sprintf("Workflow runs cancelled while this was held, and started again: %d.", restarted))
	}
	if denied {
		notes = append(notes, "holdgate cannot cancel or start this commit's workflow runs: the App lacks the permission **Actions: write**.")
	}
	return notes
}
