package judge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

// judgeCrossings gives a verdict to each crossing at this commit. Its error means that one may be
// unaccounted for, and then none of the commit's checks may succeed.
func (p *pass) judgeCrossings(ctx context.Context) error {
	findErr := p.findCrossings(ctx)
	for i, v := range p.verdicts {
		if findErr != nil && v.State.Clears() {
			p.verdicts[i].fail(findErr)
		}
	}
	return findErr
}

// findCrossings visits the subjects known to have this head, and any others that GitHub tells of. Pull
// requests come first, since they may answer for pushes. Deploys, which rest on both, are left for later.
func (p *pass) findCrossings(ctx context.Context) (err error) {
	if p.known, err = p.store.SubjectsAt(ctx, p.repo.ID, p.head); err != nil {
		return err
	}
	errs := []error{p.visitAll(ctx, p.subjects(gate.PullKind, gate.GroupKind))}
	clears := slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.State.Clears() })
	// Another event's job needs the list at the commit that it came for, and not at those its subject has left.
	if clears || p.job.Subject.Kind() != gate.PullKind && p.head != "" && !p.former {
		errs = append(errs, p.visitListedPulls(ctx))
	}
	errs = append(errs, p.visitPushes(ctx))
	return errors.Join(errs...)
}

// subjects returns the job's subject and the known ones, of the given kinds.
func (p *pass) subjects(kinds ...string) []gate.Subject {
	return slices.DeleteFunc(append(slices.Clone(p.known), p.job.Subject), func(s gate.Subject) bool { return !slices.Contains(kinds, s.Kind()) })
}

func (p *pass) visitAll(ctx context.Context, subjects []gate.Subject) error {
	var errs []error
	for _, subject := range subjects {
		errs = append(errs, p.visit(ctx, subject))
	}
	return errors.Join(errs...)
}

// visit finds where a subject is now, and judges it if that is here. It does so once in a pass.
func (p *pass) visit(ctx context.Context, subject gate.Subject) error {
	k, err := kindOf(subject)
	if err != nil || slices.Contains(p.visited, subject) {
		return err
	}
	p.visited = append(p.visited, subject)
	// Read first, so that no act is judged by a state of affairs older than itself.
	history, err := p.store.History(ctx, p.repo.ID, subject)
	if err != nil {
		return err
	}
	crossing, err := k.locate(ctx, p, subject, history)
	switch {
	case errors.Is(err, github.ErrNotFound) && subject != p.job.Subject:
		return nil // GitHub deletes pull requests, as spam, without an event
	case err != nil:
		return err
	case !crossing.Open:
		p.departed = append(p.departed, subject)
		if err := p.view.closeCase(ctx, gate.Case{Crossing: crossing, History: history}); err != nil {
			return err
		}
		return k.end(ctx, p, crossing)
	}
	if subject == p.job.Subject {
		p.subjectHead = crossing.Head
	}
	if crossing.Head == p.head {
		p.verdicts = append(p.verdicts, p.judge(ctx, k, crossing, history))
	} else {
		p.departed = append(p.departed, subject)
	}
	return p.store.AddHead(ctx, p.repo.ID, crossing.Head, subject)
}

// visitListedPulls finds the pull requests whose events are late or lost.
func (p *pass) visitListedPulls(ctx context.Context) error {
	if err := p.pulls.list(ctx); err != nil {
		return err
	}
	return p.visitAll(ctx, slices.DeleteFunc(slices.Sorted(maps.Keys(p.pulls.bySubject)), func(s gate.Subject) bool {
		return p.pulls.bySubject[s].State != "open" || p.pulls.bySubject[s].Head.SHA != p.head
	}))
}

// visitPushes visits the branches at this commit whose question no pull request asks.
func (p *pass) visitPushes(ctx context.Context) error {
	subjects := slices.Compact(p.subjects(gate.PushKind))
	for _, v := range p.verdicts {
		if branch, own := v.OwnBranch(); own && !v.governsRuns && v.State != gate.Failed {
			subjects = append(subjects, gate.PushSubject(branch))
		}
	}
	hinted, err := p.branchesOfRuns(ctx)
	errs := []error{err}
	// A protected branch goes first: to release it clears the commit for every other branch that is there.
	subjects = append(subjects, hinted...)
	if len(subjects) > 1 {
		r, err := p.view.rules(ctx)
		errs = append(errs, err)
		subjects = append(slices.DeleteFunc(slices.Clone(subjects), func(s gate.Subject) bool {
			_, branch := s.Split()
			return !p.isProtected(branch, r.policy)
		}), subjects...)
	}
	for _, subject := range subjects {
		if _, branch := subject.Split(); p.pullAnswersFor(branch) {
			p.departed = append(p.departed, subject)
		} else {
			errs = append(errs, p.visit(ctx, subject))
		}
	}
	return errors.Join(errs...)
}

// pullAnswersFor reports whether a pull request at this commit asks what a push to a branch would, or is yet to say.
func (p *pass) pullAnswersFor(branch string) bool {
	return slices.ContainsFunc(p.verdicts, func(v verdict) bool {
		return v.Subject.Kind() == gate.PullKind && v.Source == gate.NewSource(p.repo.ID, branch) &&
			!p.isProtected(branch, v.Policy) && (v.governsRuns || v.State == gate.Failed)
	})
}

// branchesOfRuns returns the pushes that have started runs here, in case their own events are late or lost.
func (p *pass) branchesOfRuns(ctx context.Context) ([]gate.Subject, error) {
	if !p.job.Runs && p.job.Run == 0 || len(p.abandoned) > 0 {
		return nil, nil
	}
	var subjects []gate.Subject
	for _, run := range append(slices.Clone(p.runs.all(ctx)), p.requester) {
		branch := run.HeadBranch
		if run.Status == runCompleted || p.isFromFork(run) || branch == "" || gate.IsQueueBranch(branch) || p.pullAnswersFor(branch) ||
			run.Event != "push" && run.Event != "workflow_dispatch" {
			continue
		}
		r, err := p.view.rules(ctx)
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
		if tip, err := p.view.tip(ctx, branch); err != nil && !errors.Is(err, errNoBranch) {
			return nil, err
		} else if tip == p.head {
			subjects = append(subjects, gate.PushSubject(branch))
		}
	}
	return subjects, nil
}
