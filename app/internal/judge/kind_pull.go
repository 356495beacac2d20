package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/policy"
)

// pullRequest holds the merge.
type pullRequest struct{}

func (pullRequest) locate(ctx context.Context, p *pass, subject gate.Subject, _ gate.History) (gate.Crossing, error) {
	pull, err := p.repo.Pull(ctx, subject.PullNumber())
	if err != nil {
		return gate.Crossing{}, err
	}
	p.pulls.bySubject[subject] = pull
	p.repo.DefaultBranch = cmp.Or(pull.Base.Repo.DefaultBranch, p.repo.DefaultBranch)
	return p.crossingOf(pull), nil
}

func (pullRequest) checkName(crossing gate.Crossing, rules *policy.Policy) string {
	return gate.CheckName(crossing.Target, crossing.Repo.DefaultBranch, rules)
}

func (pullRequest) ask(ctx context.Context, p *pass, c *gate.Case, r rules) (question, error) {
	authors, err := p.authorsOf(ctx, r, c.Crossing)
	if err != nil {
		return question{}, err
	}
	q, err := p.view.askOfMerge(ctx, c.Crossing, r, authors)
	if err != nil {
		return q, err
	}
	branch, own := c.OwnBranch()
	if !own {
		return q, nil
	}
	q.pushLog = p.everyPush(branch)
	if !q.governsRuns || p.isProtected(branch, r.policy) {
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
func (v *view) askOfMerge(ctx context.Context, c gate.Crossing, r rules, authors []gate.Person) (q question, err error) {
	q.authors = authors
	if q.against.baseline, err = v.tipUnder(ctx, c.Target, r); err != nil || !v.isProtected(c.Target, r.policy) {
		return q, err
	}
	// The two differ if the head carries content of its target that is not cleared.
	toRun, err := v.runComparison(ctx, r, c.Target, c.Head)
	if err != nil {
		return q, err
	}
	r = r.forAuthors(authors)
	ofMerge, err := v.scan(ctx, r, q.against, c.Head)
	if err != nil {
		return q, err
	}
	ofPush, err := v.scan(ctx, r, toRun, c.Head)
	q.governsRuns = err == nil && ofPush.Digest == ofMerge.Digest
	return q, err
}

func (pullRequest) conclude(ctx context.Context, p *pass, v *verdict) error {
	if err := p.view.keepRelease(ctx, v); err != nil {
		return err
	}
	if last, shown := p.latest[v.check]; shown && last.State != gate.Held && v.State == gate.Held {
		return p.rejudgeGroups(ctx, v.Target)
	}
	return nil
}

func (pullRequest) end(ctx context.Context, p *pass, c gate.Crossing) error {
	if !slices.Contains(p.known, c.Subject) {
		return nil // it ended some time ago, and its branch may be in use again
	}
	r, err := p.view.rules(ctx)
	if err != nil {
		return err
	}
	if pull := p.pulls.bySubject[c.Subject]; pull.Merged {
		if p.isProtected(c.Target, r.policy) {
			_, err = p.view.recordMerge(ctx, r, pull)
		}
		return err
	}
	if branch, own := c.OwnBranch(); !own || !p.isProtected(branch, r.policy) {
		p.abandoned = append(p.abandoned, c.Source)
	}
	return p.store.DropReleases(ctx, p.repo.ID, c.Subject, "")
}
