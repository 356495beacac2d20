package judge

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/checks"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/deploys"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/runs"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A visit brings one commit up to date. All that it reads, it reads under the commit's lock, so an older verdict never replaces a newer one.
type visit struct {
	*Judge
	repo  *github.Repo
	known *facts.Known
	// caughtUp are the branches whose cleared tips have gone as far as they go by themselves.
	caughtUp []string
	tally
}

// A tally is what has been found at a commit so far.
type tally struct {
	// heads are the subjects that were said to be here when the visit began.
	heads []store.Head
	// seen are the subjects that have been looked for, and departed those of them that no longer have a say here.
	seen, departed []gate.Subject
	verdicts       crossings.Verdicts
	// closed are the crossings that were found closed, and ended those of them that had not been found so before.
	closed, ended []gate.Crossing
	// own is the job's own subject, if it has been found anywhere.
	own *gate.Crossing
}

func (j *Judge) newVisit(repo *github.Repo, occasion facts.Occasion) *visit {
	return &visit{Judge: j, repo: repo, known: facts.New(facts.Sources{Store: j.store, GitHub: repo, Scanner: j.scanner, Operator: j.operator}, occasion)}
}

// run is the outline. Workflow runs come before the checks, so that those can tell of them, and answers to deploys after.
// Both follow complete verdicts only, and their own errors keep no check from appearing.
func (v *visit) run(ctx context.Context) error {
	k := v.known
	ctx, unlock, err := v.lock(ctx, v.repo, k.Head)
	if err != nil {
		return err
	}
	defer unlock()
	if canWait, err := facts.Decide(ctx, k, func() bool { return k.AboutRuns && runs.CanWait(k) }); err != nil || canWait {
		return err
	}
	if v.heads, err = facts.Decide(ctx, k, func() []store.Head { return k.HeadsAt(k.Head) }); err != nil {
		return err
	}

	unfound := v.judgeCrossings(ctx)
	var governed governed
	var runsErr, commentsErr error
	if k.Head != "" && unfound == nil && v.verdicts.Err() == nil {
		governed, runsErr = v.govern(ctx)
	}
	checksErr := errors.Join(unfound, v.verdicts.Err(), v.doEach(ctx, func() effects.List {
		return append(checks.Publish(k, v.verdicts, unfound), checks.Holds(v.verdicts)...)
	}))
	answersErr := each(governed.Waiting, func(w deploys.Waiting) error { return v.do(ctx, func() effects.List { return governed.Answer(k, w) }) })
	if checksErr == nil {
		commentsErr = v.doEach(ctx, func() effects.List { return checks.Comments(k, v.verdicts, v.closed) })
	}
	if err := errors.Join(checksErr, runsErr, answersErr, commentsErr, v.doEach(ctx, v.reminders)); err != nil {
		return err
	}
	if governed.isStopping && k.AboutRuns {
		return store.ErrUnfinished
	}
	return v.do(ctx, func() effects.List { return v.closing(governed.isStopping) })
}

// reminders have the commit judged again when a held bump comes of age, or a cleared tip moves that a hold may be waiting for.
func (v *visit) reminders() (list effects.List) {
	k := v.known
	if times := k.RoutineTimes(); len(times) > 0 && k.Head != "" {
		list = append(list, effects.Queue{Delivery: "routine-bump", Repo: k.Repo(), Head: k.Head, Due: slices.MinFunc(times, time.Time.Compare).UTC()})
	}
	if v.verdicts.Any(func(v crossings.Verdict) bool { return v.State == gate.Held }) {
		list = append(list, tips.Watch(k, v.verdicts.Any(func(v crossings.Verdict) bool { return v.Subject.Group().Head != "" }))...)
	}
	return list
}

// closing records what the verdicts rest on, and forgets the subjects that have left, unless another visit is to follow.
func (v *visit) closing(isUnfinished bool) (list effects.List) {
	for _, verdict := range v.verdicts {
		if !slices.Contains(v.departed, verdict.Subject) {
			list = append(list, effects.SaveBasis(v.BasisOf(verdict.Crossing)))
		}
	}
	if isUnfinished {
		again := v.known.Job("", v.known.Head)
		again.Runs = true
		return append(list, effects.Queue(again))
	}
	for _, subject := range v.departed {
		if v.known.HasReturned(subject.PullNumber()) {
			list = append(list, effects.Queue(v.known.Job(subject, v.known.Head)))
			continue
		}
		// A head that has only just been named is left to its own subject's job, which looks again if the API lags.
		if head, _ := v.headOf(subject); subject == v.known.Subject || !head.IsAwaited(time.Now()) {
			list = append(list, effects.ForgetHead(head))
		}
	}
	return list
}

// headOf returns what was stored of a subject's being here when the visit began, and whether anything was.
func (v *visit) headOf(subject gate.Subject) (store.Head, bool) {
	if i := slices.IndexFunc(v.heads, func(h store.Head) bool { return h.Subject == subject }); i >= 0 {
		return v.heads[i], true
	}
	return store.Head{Subject: subject, Commit: v.known.Head}, false
}

// decide reads what a decision asks for, applies the effects that it returns, and passes on its other result.
func decide[T any](ctx context.Context, v *visit, decision func() (T, effects.List)) (T, error) {
	var list effects.List
	result, err := facts.Decide(ctx, v.known, func() (result T) {
		result, list = decision()
		return result
	})
	if err != nil {
		return result, err
	}
	return result, v.apply(ctx, list)
}

// do is decide for a decision that has only effects.
func (v *visit) do(ctx context.Context, decision func() effects.List) error {
	list, err := facts.Decide(ctx, v.known, decision)
	if err != nil {
		return err
	}
	return v.apply(ctx, list)
}

// doEach is do for effects that do not depend on each other.
func (v *visit) doEach(ctx context.Context, decision func() effects.List) error {
	list, err := facts.Decide(ctx, v.known, decision)
	return errors.Join(err, each(list, func(e effects.Effect) error { return v.apply(ctx, effects.List{e}) }))
}

// each goes on after an error, so that one item's trouble holds up no other.
func each[T any](items []T, do func(T) error) error {
	var errs []error
	for _, item := range items {
		errs = append(errs, do(item))
	}
	return errors.Join(errs...)
}
