package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A pass brings one commit up to date. All that it reads, it reads once and under the commit's
// lock, so an older verdict never replaces a newer one.
type pass struct {
	*Judge
	repo *github.Repo
	job  store.Job
	head string
	// former is true if the job's subject has been found at another commit already.
	former bool

	tips     map[string]string // by branch
	branches map[string]*branch
	policies map[string]rules // by commit
	pulls    map[gate.Subject]github.Pull
	// pullsListed is true once pulls has all that GitHub lists for the commit.
	pullsListed bool
	// latest has the commit's newest check run of each name.
	latest map[string]store.Run
	// known are the subjects that the store had at this commit, and visited those looked at since.
	known, visited []gate.Subject

	verdicts []verdict
	// departed are the subjects that no longer have a say here.
	departed []gate.Subject
	// subjectHead is where the job's own subject is, if it is open.
	subjectHead string
	work
}

func (j *Judge) newPass(repo *github.Repo, job store.Job, head string) *pass {
	return &pass{
		Judge: j, repo: repo, job: job, head: head,
		tips: map[string]string{}, branches: map[string]*branch{}, policies: map[string]rules{}, pulls: map[gate.Subject]github.Pull{},
	}
}

func (p *pass) run(ctx context.Context) error {
	ctx, unlock, err := p.store.Lock(ctx, fmt.Sprintf("%d/%s", p.repo.ID, p.head))
	if err != nil {
		return err
	}
	defer unlock()
	if p.latest, err = p.store.LatestRuns(ctx, p.repo.ID, p.head); err != nil {
		return err
	}
	if err := p.loadWork(ctx); err != nil || p.job.Runs && p.idle(ctx) {
		return err
	}

	// While any crossing of this commit is unaccounted for, none of its checks may succeed.
	unknown := p.gather(ctx)
	for i, v := range p.verdicts {
		if unknown != nil && v.State.Clears() {
			p.verdicts[i].fail(unknown)
		}
	}
	// Runs and deploys follow complete verdicts only, and their own errors keep no check from appearing.
	var aside error
	complete := p.head != "" && errors.Join(unknown, p.failures()) == nil
	if complete {
		aside = p.holdWork(ctx)
	}
	err = errors.Join(unknown, p.failures(), p.publish(ctx, unknown))
	if complete {
		aside = errors.Join(aside, p.answerDeploys(ctx))
	}
	if err == nil {
		aside = errors.Join(aside, p.draftComments(ctx))
	}
	if err := errors.Join(err, aside, p.watch(ctx)); err != nil {
		return err
	}
	return p.finish(ctx)
}

func (p *pass) failures() error {
	var errs []error
	for _, v := range p.verdicts {
		errs = append(errs, v.err)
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
		if err := p.store.RemoveHead(ctx, p.repo.ID, p.head, subject); err != nil {
			return err
		}
	}
	return nil
}

// gather visits the subjects known to have this head, and any others that GitHub tells of. Pull
// requests come first, since they may answer for pushes. Deploys, which rest on both, are left for later.
func (p *pass) gather(ctx context.Context) (err error) {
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
		if err := p.closeCase(ctx, gate.Case{Crossing: crossing, History: history}); err != nil {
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

var errNoBranch = errors.New("no such branch")

// tip reads each branch once, so that all of a pass's verdicts rest on the same commit.
func (p *pass) tip(ctx context.Context, branch string) (string, error) {
	if tip, ok := p.tips[branch]; ok {
		return tip, nil
	}
	tip, err := p.repo.Tip(ctx, branch)
	if errors.Is(err, github.ErrNotFound) {
		return "", fmt.Errorf("%w: %w", errNoBranch, err)
	} else if err == nil {
		p.tips[branch] = tip
	}
	return tip, err
}
