package judge

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/deploys"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/runs"
	"github.com/holdgate/holdgate/app/internal/store"
)

// governed is what is left to do for a commit's runs and deploys, once its checks are published.
type governed struct {
	deploys.Kind
	// isStopping is true if a cancelled run has yet to stop.
	isStopping bool
}

// govern cancels or starts the commit's workflow runs, and judges its deploys.
func (v *visit) govern(ctx context.Context) (g governed, err error) {
	k := v.known
	abandoned, err := facts.Decide(ctx, k, func() []gate.Source { return crossings.Abandoned(k, v.ended) })
	if err != nil {
		return g, err
	}
	if matter, err := facts.Decide(ctx, k, func() bool { return len(abandoned) > 0 || runs.Matter(k, v.verdicts) }); err != nil || !matter {
		return g, err
	}
	if err := v.advance(ctx); err != nil {
		return g, err
	}
	var listed []github.Run
	var listErr error
	g.Commit, err = facts.Decide(ctx, k, func() runs.Commit {
		listed, listErr = k.Runs()
		return runs.CommitOf(k, v.verdicts)
	})
	if err != nil {
		return g, err
	}
	errs := []error{unlessFinal(listErr), v.findDeploys(ctx, listed, abandoned)}
	bases, err := facts.Decide(ctx, k, func() []string { return runs.Bases(k) })
	if err == nil {
		err = v.advance(ctx, bases...)
	}
	errs = append(errs, err, v.steerRuns(ctx, &g, listed), v.judgeDeploys(ctx, &g.Kind))
	return g, errors.Join(errs...)
}

func unlessFinal(err error) error {
	if github.IsFinal(err) {
		return nil
	}
	return err
}

func (v *visit) steerRuns(ctx context.Context, g *governed, listed []github.Run) error {
	k, denied := v.known, false
	// What the App may not do is told on the check. A re-run that is refused stays owed.
	tell := func(err error) error {
		if errors.Is(err, github.ErrNoPermission) {
			denied = true
			return nil
		}
		return err
	}
	cancellations, err := facts.Decide(ctx, k, k.Cancellations)
	errs := []error{
		err,
		each(cancellations, func(c store.Cancellation) error {
			return tell(v.do(ctx, func() effects.List { return g.FollowUp(k, c) }))
		}),
		each(listed, func(run github.Run) error {
			return unlessFinal(tell(v.do(ctx, func() effects.List { return g.Steer(k, run) })))
		}),
	}
	notes, err := facts.Decide(ctx, k, func() []string {
		g.isStopping = g.IsStopping(k)
		return g.Notes(k, denied)
	})
	for i := range v.verdicts {
		if q := &v.verdicts[i].Question; q.GovernsRuns {
			q.Notes = append(q.Notes, notes...)
		}
	}
	return errors.Join(append(errs, err)...)
}

// findDeploys adds those whose requests were lost, and marks those of abandoned branches.
func (v *visit) findDeploys(ctx context.Context, listed []github.Run, abandoned []gate.Source) error {
	return errors.Join(
		each(listed, func(run github.Run) error {
			return v.do(ctx, func() effects.List { return deploys.Find(v.known, run) })
		}),
		each(abandoned, func(source gate.Source) error {
			return v.apply(ctx, effects.List{effects.AbandonDeploys{Source: source}})
		}))
}

// judgeDeploys gives verdicts to the deploys that need their own, and tells those that must wait why.
func (v *visit) judgeDeploys(ctx context.Context, kind *deploys.Kind) error {
	k := v.known
	stored, readErr := facts.Decide(ctx, k, k.Deploys)
	classifyErr := each(stored, func(d store.Deploy) error {
		w, err := decide(ctx, v, func() (*deploys.Waiting, effects.List) { return deploys.Classify(k, v.verdicts, d) })
		if err == nil && w != nil {
			kind.Waiting = append(kind.Waiting, *w)
		}
		return err
	})
	own, subjectsErr := facts.Decide(ctx, k, func() []gate.Subject { return kind.Subjects(k) })
	judgeErr := v.judgeAll(ctx, *kind, append(crossings.SubjectsHere(v.heads, k.Subject).Deploys, own...))
	kind.Verdicts = v.verdicts
	noteErr := each(kind.Waiting, func(w deploys.Waiting) error { return v.do(ctx, func() effects.List { return kind.Note(k, w) }) })
	errs := []error{readErr, classifyErr, subjectsErr, judgeErr, noteErr}
	for i, verdict := range v.verdicts {
		needless, err := facts.Decide(ctx, k, func() bool { return kind.IsNeedless(k, verdict) })
		v.verdicts[i].Hidden, errs = verdict.Hidden || needless, append(errs, err)
	}
	return errors.Join(errs...)
}
