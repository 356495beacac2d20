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

// A steering cancels a held commit's workflow runs, and starts them again once it clears. This is a race: a run starts before we hear of it.
type steering struct {
	*scope
	view  *view
	pulls *pullList
	runs  *runList
	rules rules
	// verdicts and standing are the pass's, and are only read.
	verdicts      []verdict
	standing      gate.State
	cancellations []store.Cancellation
	// unfinished is set if a run has yet to stop, and withheld if one is not started because of what its base has.
	unfinished, withheld bool
}

// steer returns notes for the commit's checks on what it did.
func (s *steering) steer(ctx context.Context) (notes []string, err error) {
	runs := s.runs.all(ctx)
	var errs []error
	denied := false
	for i := range s.cancellations {
		// A re-run that is refused stays owed.
		if err := s.followUp(ctx, &s.cancellations[i]); errors.Is(err, github.ErrNoPermission) {
			denied = true
		} else {
			errs = append(errs, err)
		}
	}
	orphan := len(s.verdicts) == 0 && s.standing == "" && !s.rules.observes()
	cancels := (s.standing == gate.Held || orphan) && s.rules.policy.CI.Cancel
	denied = denied || cancels && errors.Is(s.runs.err, github.ErrNoPermission)
	for _, run := range runs {
		var err error
		if cancels {
			err = s.cancel(ctx, run)
		} else if s.mayStart(run) {
			err = s.start(ctx, run)
		}
		if denied = denied || errors.Is(err, github.ErrNoPermission); !github.IsFinal(err) {
			errs = append(errs, err)
		}
	}
	return s.notes(denied), errors.Join(errs...)
}

func startsForkRuns(v verdict) bool {
	_, own := v.OwnBranch()
	return v.governsRuns && v.Subject.Kind() == gate.PullKind && !own && v.Policy.CI.ApproveForks
}

// mayStart is false in observe mode, where a success does not mean that anyone has looked.
func (s *steering) mayStart(run github.Run) bool {
	return (s.standing == gate.Passed || s.standing == gate.Released) && isHeldByGitHub(run) &&
		slices.ContainsFunc(s.verdicts, func(v verdict) bool { return startsForkRuns(v) && v.Source == s.sourceOf(run) })
}

func (s *steering) start(ctx context.Context, run github.Run) error {
	held, err := s.takesHeldContent(ctx, run)
	if !held {
		_, err = s.repo.ApproveRun(ctx, run.ID)
	}
	return err
}

func (s *steering) cancel(ctx context.Context, run github.Run) error {
	// A run that waits is held already, and is asked about again when it moves on.
	if run.Status == runCompleted || run.Status == RunWaiting || isHeldByGitHub(run) {
		return nil
	}
	i := slices.IndexFunc(s.cancellations, func(c store.Cancellation) bool { return c.Run == run.ID && c.Attempt == run.Attempt })
	if i >= 0 && s.cancellations[i].Stage != store.Intended && s.cancellations[i].Stage != store.Denied {
		return nil
	}
	if spared, err := s.spares(ctx, run); err != nil || spared {
		return err
	}
	if s.standing == "" {
		if holds, err := s.orphanHolds(ctx, run); err != nil || !holds {
			return err
		}
	}
	if i < 0 {
		i, s.cancellations = len(s.cancellations), append(s.cancellations, store.Cancellation{Run: run.ID, Attempt: run.Attempt})
	}
	c := &s.cancellations[i]
	if err := s.setStage(ctx, c, store.Intended); err != nil {
		return err
	}
	switch accepted, err := s.repo.CancelRun(ctx, run.ID); {
	case errors.Is(err, github.ErrNoPermission):
		return s.setStage(ctx, c, store.Denied)
	case err != nil && !github.IsFinal(err):
		return err
	case !accepted:
		return s.setStage(ctx, c, store.Missed)
	}
	s.unfinished = true
	return s.setStage(ctx, c, store.Cancelled)
}

// orphanHolds judges a run whose branch has moved on or gone, as it will if someone pushes and at once covers their tracks.
// A fork's is left alone: its pull request may be yet to arrive, with a base whose verdict would never start it again.
func (s *steering) orphanHolds(ctx context.Context, run github.Run) (bool, error) {
	if s.isFromFork(run) {
		return false, nil
	}
	against, err := s.view.orphanComparison(ctx, s.rules)
	if err != nil {
		return false, err
	}
	approved, err := s.view.approvedAlready(ctx, s.rules, against, s.head)
	return !approved, err
}

// spares reports whether a run is one that may be half way through a release: a protected branch's, a tag's, or an approved deploy.
func (s *steering) spares(ctx context.Context, run github.Run) (bool, error) {
	deployed, err := s.store.RunsWithOutcome(ctx, s.repo.ID, s.head, string(github.Approve))
	switch {
	case err != nil || slices.Contains(deployed, run.ID):
		return true, err
	case slices.Contains([]string{"pull_request_target", "workflow_run", "merge_group", "release"}, run.Event):
		return true, nil // whatever branch they name, they are not its runs
	case s.isFromFork(run):
		return false, nil
	case s.isProtected(run.HeadBranch, s.rules.policy):
		return true, nil
	case runsTestMerge(run):
		return false, nil
	}
	// A run does not say whether its name is a branch's or a tag's, so it must be known as the one and not be the other.
	pushers, err := s.store.Pushers(ctx, s.repo.ID, s.sourceOf(run))
	if err != nil || len(pushers) == 0 && !slices.ContainsFunc(s.verdicts, func(v verdict) bool { return v.Source == s.sourceOf(run) }) {
		return true, err
	}
	return s.repo.IsTag(ctx, run.HeadBranch)
}

// followUp takes a cancelled run a stage further.
func (s *steering) followUp(ctx context.Context, c *store.Cancellation) error {
	if !c.Owed() {
		return nil
	}
	run, err := s.runs.withID(ctx, c.Run)
	switch {
	case err != nil || run.Status == "":
		return err
	case run.Attempt != c.Attempt || run.Status == runCompleted && run.Conclusion != runCancelled:
		return s.setStage(ctx, c, store.Missed)
	case run.Status == runCompleted && s.standing.Clears():
		if held, err := s.takesHeldContent(ctx, run); held {
			return err
		}
		accepted, err := s.repo.Rerun(ctx, c.Run)
		if errors.Is(err, github.ErrNoPermission) || err != nil && !github.IsFinal(err) {
			return err
		} else if !accepted {
			return s.setStage(ctx, c, store.Missed)
		}
		return s.setStage(ctx, c, store.Restarted)
	case run.Status == runCompleted || c.Stage == store.Intended:
		return nil
	}
	s.unfinished = s.unfinished || c.Stage == store.Cancelled || s.standing.Clears()
	if c.Stage == store.Forced || c.Age < cancelGrace {
		return nil
	}
	if _, err := s.repo.ForceCancelRun(ctx, c.Run); err != nil && !github.IsFinal(err) {
		return err
	}
	return s.setStage(ctx, c, store.Forced)
}

func (s *steering) setStage(ctx context.Context, c *store.Cancellation, stage store.Stage) error {
	c.Stage = stage
	return s.store.SaveCancellation(ctx, s.repo.Repo, s.head, *c)
}

func (s *steering) notes(denied bool) (notes []string) {
	var cancelled, restarted int
	for _, c := range s.cancellations {
		switch c.Stage {
		case store.Cancelled, store.Forced:
			cancelled++
		case store.Restarted:
			restarted++
		case store.Denied:
			denied = denied || s.standing == gate.Held
		case store.Intended, store.Missed:
		}
	}
	if cancelled > 0 && s.standing == gate.Held {
		notes = append(notes, fmt.Sprintf("Workflow runs cancelled: %d. They run again on approval. "+
			"Cancelling is a race, so their first steps may have run.", cancelled))
	}
	if restarted > 0 && s.standing.Clears() {
		notes = append(notes, fmt.Sprintf("Workflow runs cancelled while this was held, and started again: %d.", restarted))
	}
	if denied {
		notes = append(notes, "holdgate cannot cancel or start this commit's workflow runs: the App lacks the permission **Actions: write**.")
	}
	return notes
}

// takesHeldContent reports whether a run's test merge may have held content that is not its own commit's.
func (s *steering) takesHeldContent(ctx context.Context, run github.Run) (bool, error) {
	if !runsTestMerge(run) {
		return false, nil
	}
	bases, err := s.pulls.testMergeBases(ctx, s.sourceOf(run))
	if err != nil || len(bases) == 0 {
		return true, err
	}
	doubt, err := s.view.doubtAboutBranches(ctx, s.rules, bases...)
	s.withheld = s.withheld || doubt != ""
	return err != nil || doubt != "", err
}
