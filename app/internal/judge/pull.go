package judge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

// pullRequest holds the merge.
type pullRequest struct{}

func (pullRequest) locate(ctx context.Context, p *pass, subject gate.Subject, _ gate.History) (gate.Crossing, error) {
	pull, err := p.repo.Pull(ctx, subject.PullNumber())
	if err != nil {
		return gate.Crossing{}, err
	}
	p.pulls[subject] = pull
	p.repo.DefaultBranch = cmp.Or(pull.Base.Repo.DefaultBranch, p.repo.DefaultBranch)
	return p.crossingOf(pull), nil
}

func (p *pass) crossingOf(pull github.Pull) gate.Crossing {
	return gate.Crossing{
		Repo:    p.repo.Repo,
		Subject: gate.PullSubject(pull.Number),
		Open:    pull.State != "closed",
		Head:    pull.Head.SHA,
		Author:  pull.User.Person(),
		Source:  gate.NewSource(pull.Head.Repo.ID, pull.Head.Ref),
		Base:    pull.Base.Ref,
		Target:  pull.Target(),
	}
}

func (pullRequest) checkName(crossing gate.Crossing, rules *policy.Policy) string {
	return gate.CheckName(crossing.Target, crossing.Repo.DefaultBranch, rules)
}

func (pullRequest) ask(ctx context.Context, p *pass, c *gate.Case, r rules) (question, error) {
	q, err := p.askOfMerge(ctx, c.Crossing, r, []gate.Person{c.Author})
	if err != nil {
		return q, err
	}
	if q.pushers, err = p.store.Pushers(ctx, p.repo.ID, c.Source, gate.Source(c.Subject)); err != nil {
		return q, err
	}
	branch, own := c.OwnBranch()
	if !own {
		return q, nil
	}
	q.pushLog = p.everyPush(branch)
	if !q.onward || p.isProtected(branch, r.policy) {
		return q, nil
	}
	// An approval belongs to a branch together with its pull request.
	adopted, err := p.store.Adopt(ctx, p.repo.ID, gate.PushSubject(branch), c.Subject, c.Target)
	if adopted {
		c.History, err = p.store.History(ctx, p.repo.ID, c.Subject)
	}
	return q, err
}

// askOfMerge compares a head with its target's tip: a pull request's own base.sha is some older one.
func (p *pass) askOfMerge(ctx context.Context, c gate.Crossing, r rules, authors []gate.Person) (q question, err error) {
	q.authors = authors
	if q.against.baseline, err = p.tipUnder(ctx, c.Target, r); err != nil || !p.isProtected(c.Target, r.policy) {
		return q, err
	}
	// The two differ if the head carries content of its target that is not cleared.
	onward, err := p.onwardComparison(ctx, r, c.Target, c.Head)
	if err != nil {
		return q, err
	}
	r = r.forAuthors(authors)
	ofMerge, err := p.scan(ctx, r, q.against, c.Head)
	if err != nil {
		return q, err
	}
	ofPush, err := p.scan(ctx, r, onward, c.Head)
	q.onward = err == nil && ofPush.Digest == ofMerge.Digest
	return q, err
}

func (pullRequest) conclude(ctx context.Context, p *pass, v *verdict) error {
	return p.keepRelease(ctx, v)
}

func (pullRequest) end(ctx context.Context, p *pass, c gate.Crossing) error {
	if !slices.Contains(p.known, c.Subject) {
		return nil // it ended some time ago, and its branch may be in use again
	}
	r, err := p.rules(ctx)
	if err != nil {
		return err
	}
	if pull := p.pulls[c.Subject]; pull.Merged {
		if p.isProtected(c.Target, r.policy) {
			_, err = p.recordMerge(ctx, r, pull)
		}
		return err
	}
	if branch, own := c.OwnBranch(); !own || !p.isProtected(branch, r.policy) {
		p.abandoned = append(p.abandoned, c.Source)
	}
	return p.store.DropReleases(ctx, p.repo.ID, c.Subject, "")
}

// wasMerged is false for a subject that is no pull request, or that GitHub has deleted.
func (p *pass) wasMerged(ctx context.Context, subject gate.Subject) (bool, error) {
	if subject.Kind() != gate.PullKind {
		return false, nil
	}
	pull, err := p.repo.Pull(ctx, subject.PullNumber())
	if errors.Is(err, github.ErrNotFound) {
		return false, nil
	}
	return pull.Merged, err
}

// listPulls adds to p.pulls those that GitHub lists as containing the commit.
func (p *pass) listPulls(ctx context.Context) error {
	if p.pullsListed {
		return nil
	}
	pulls, err := p.repo.PullsOf(ctx, p.head)
	for _, pull := range pulls {
		subject := gate.PullSubject(pull.Number)
		p.pulls[subject] = cmp.Or(p.pulls[subject], pull)
	}
	p.pullsListed = err == nil
	return err
}

// visitListedPulls finds the pull requests whose events are late or lost.
func (p *pass) visitListedPulls(ctx context.Context) error {
	if err := p.listPulls(ctx); err != nil {
		return err
	}
	return p.visitAll(ctx, slices.DeleteFunc(slices.Sorted(maps.Keys(p.pulls)), func(s gate.Subject) bool {
		return p.pulls[s].State != "open" || p.pulls[s].Head.SHA != p.head
	}))
}
