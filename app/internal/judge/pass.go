package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A pass brings one commit up to date. All that it reads, it reads once and under the commit's
// lock, so an older verdict never replaces a newer one.
type pass struct {
	*scope
	metrics *metrics.Metrics
	// former is true if the job's subject has been found at another commit already.
	former bool
	// requester is the run whose deploy the job is for. It has only an id if GitHub would not show it.
	requester github.Run

	// What GitHub says, read when it is first needed.
	view  *view
	pulls *pullList
	runs  *runList

	// What the store has on the commit. latest is its newest check run of each name.
	latest        map[string]store.Run
	known         []gate.Subject
	cancellations []store.Cancellation
	deploys       []waitingDeploy

	// The subjects that have been looked at, and those of them that no longer have a say here.
	visited, departed []gate.Subject
	verdicts          []verdict
	// subjectHead is where the job's own subject is, if it is open.
	subjectHead string
	// abandoned are the branches of pull requests that have just closed unmerged.
	abandoned []gate.Source
	// standing is the verdict that governs runs and deploys, or "" if no crossing gives one.
	standing gate.State
	// withheld is true if a run was not started because of what its base has.
	withheld bool
	// unfinished asks for another pass shortly.
	unfinished bool
}

func (j *Judge) newPass(repo *github.Repo, job store.Job, head string) *pass {
	view := j.newView(repo, job, head)
	return &pass{
		scope: view.scope, metrics: j.metrics, view: view,
		pulls: &pullList{repo: repo, head: head, bySubject: map[gate.Subject]github.Pull{}},
		runs:  &runList{repo: repo, head: head},
	}
}

// run locks the commit, judges its crossings, and applies the verdicts.
func (p *pass) run(ctx context.Context) error {
	ctx, unlock, err := p.lock(ctx, p.head)
	if err != nil {
		return err
	}
	defer unlock()
	if err := p.load(ctx); err != nil || p.job.Runs && p.idle(ctx) {
		return err
	}
	findErr := p.judgeCrossings(ctx)
	if err := errors.Join(p.apply(ctx, findErr), p.watch(ctx)); err != nil {
		return err
	}
	return p.finish(ctx)
}

// load reads what the store has on the commit's checks, runs and deploys.
func (p *pass) load(ctx context.Context) (err error) {
	if p.latest, err = p.store.LatestRuns(ctx, p.repo.ID, p.head); err != nil {
		return err
	}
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

// apply acts on workflow runs first, so that the checks can tell of it, and answers deploys after the checks.
// Both follow complete verdicts only, and their own errors keep no check from appearing.
func (p *pass) apply(ctx context.Context, findErr error) error {
	var runsErr, deploysErr, commentsErr error
	complete := p.head != "" && errors.Join(findErr, p.failures()) == nil
	if complete {
		runsErr = p.governRuns(ctx)
	}
	checksErr := errors.Join(findErr, p.failures(), p.publish(ctx, findErr))
	if complete {
		deploysErr = p.answerDeploys(ctx)
	}
	if checksErr == nil {
		commentsErr = p.draftComments(ctx)
	}
	return errors.Join(checksErr, runsErr, deploysErr, commentsErr)
}

func (p *pass) failures() error {
	var errs []error
	for _, v := range p.verdicts {
		errs = append(errs, v.err)
	}
	return errors.Join(errs...)
}

// watch has a commit that is held, or whose runs are, looked at again when a cleared tip that it may be waiting for moves.
func (p *pass) watch(ctx context.Context) error {
	if !p.withheld && !slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.State == gate.Held }) {
		return nil
	}
	var errs []error
	for name, b := range p.view.branches {
		if b.cleared != b.tip || slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.Subject.Kind() == gate.GroupKind }) {
			errs = append(errs, p.store.Watch(ctx, p.repo.Repo, p.head, name, b.cleared))
		}
	}
	return errors.Join(errs...)
}

// finish forgets the subjects that have left, unless another pass is to follow.
func (p *pass) finish(ctx context.Context) error {
	switch {
	case p.unfinished && p.job.Runs:
		return store.ErrUnfinished
	case p.unfinished:
		return p.store.Enqueue(ctx, store.Job{Delivery: p.job.Delivery, Repo: p.repo.Repo, Head: p.head, Runs: true})
	}
	for _, subject := range p.departed {
		if err := errors.Join(p.store.RemoveHead(ctx, p.repo.ID, p.head, subject), p.keepIfReturned(ctx, subject)); err != nil {
			return err
		}
	}
	return nil
}

// keepIfReturned looks again at a fork's pull request that has just been forgotten here. If it came back
// during the pass, what its event stored has gone too, and GitHub would not list it for the next pass.
func (p *pass) keepIfReturned(ctx context.Context, subject gate.Subject) error {
	pull, seen := p.pulls.bySubject[subject]
	if !seen || pull.Merged || pull.Head.Repo.ID == p.repo.ID {
		return nil
	}
	pull, err := p.repo.Pull(ctx, pull.Number)
	if now := p.crossingOf(pull); err == nil && (!now.Open || now.Head != p.head) {
		return nil
	}
	return errors.Join(err, p.store.AddHead(ctx, p.repo.ID, p.head, subject))
}
