package judge

import (
	"cmp"
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

// push holds the workflow runs and deploys of a branch's tip.
type push struct{}

func (push) locate(ctx context.Context, p *pass, subject gate.Subject, _ gate.History) (gate.Crossing, error) {
	_, branch := subject.Split()
	c := gate.Crossing{Repo: p.repo.Repo, Subject: subject, Source: gate.NewSource(p.repo.ID, branch), Base: branch}
	r, err := p.view.rules(ctx)
	if err != nil {
		return c, err
	}
	if c.Target = p.targetOf(branch, r.policy); c.Target != branch {
		if err := p.store.ForgetOrigin(ctx, p.repo.ID, branch); err != nil {
			return c, err
		}
	}
	if c.Head, err = p.view.tipUnder(ctx, branch, r); errors.Is(err, errNoBranch) {
		return c, nil
	}
	c.Open = true
	return c, err
}

// targetOf returns the protected branch that a branch is, or else is bound for by a pull request judged here.
func (p *pass) targetOf(branch string, rules *policy.Policy) string {
	if p.isProtected(branch, rules) {
		return branch
	}
	for _, v := range p.verdicts {
		if v.Source == gate.NewSource(p.repo.ID, branch) && p.isProtected(v.Target, rules) {
			return v.Target
		}
	}
	return p.repo.DefaultBranch
}

func (push) checkName(gate.Crossing, *policy.Policy) string { return gate.PushCheck }

func (push) ask(ctx context.Context, p *pass, c *gate.Case, r rules) (q question, err error) {
	if c.Base == c.Target {
		return p.askOfProtected(ctx, c)
	}
	q = question{governsRuns: true, pushLog: p.everyPush(c.Base), notes: []string{
		"This check is for the branch " + markdown.Code(c.Base) + ". It governs CI and deploys, and no merge.",
	}}
	if q.authors, err = p.authorsOf(ctx, r, c.Crossing); err != nil {
		return q, err
	}
	for _, v := range p.verdicts {
		if v.Source == c.Source {
			q.pushers = append(q.pushers, v.Author)
		}
	}
	q.against, err = p.view.runComparison(ctx, r, c.Target, c.Head)
	return q, err
}

// askOfProtected compares trees, so that what a force-push takes away counts too.
func (p *pass) askOfProtected(ctx context.Context, c *gate.Case) (q question, err error) {
	b := p.view.branches[c.Target]
	if b.cleared == c.Head {
		c.Covered = true
		previous, err := p.store.ClearedOn(ctx, p.repo.ID, c.Head)
		return question{against: directly(cmp.Or(previous[c.Target], c.Head)), governsRuns: true, notes: []string{
			"This commit is cleared: CI and deploys may go ahead.",
		}}, err
	}
	q = question{against: directly(b.cleared), governsRuns: true, authors: b.authors, pushLog: p.pushesSince(c.Target, b.cleared), notes: []string{
		"This is everything since the branch's last cleared commit, " + markdown.Code(b.cleared[:7]) + ". " +
			"No approved pull request accounts for it, so the branch's deploys wait, and the policy is still read from before it.",
	}}
	chain, err := p.view.chain(ctx, b.cleared, c.Head)
	if err != nil {
		return q, err
	}
	var sources []gate.Source
	for _, commit := range chain {
		sources = append(sources, gate.CommitSource(commit.ID))
	}
	q.pushers, err = p.store.Pushers(ctx, p.repo.ID, sources...)
	return q, err
}

func (push) conclude(ctx context.Context, p *pass, v *verdict) error {
	protected := v.Base == v.Target
	if protected {
		v.precedence = 1
	}
	// What no approval keeps up can be left alone, or every branch made from a commit would be read whenever one is.
	if v.State.Clears() && (protected || v.State != gate.Released) {
		p.departed = append(p.departed, v.Subject)
	}
	switch last := p.latest[gate.PushCheck]; {
	case !protected:
		return p.view.keepRelease(ctx, v)
	case v.Covered:
		v.hidden = last.State.Clears() && last.GitHubID != 0 && !p.job.Republish
	case v.State.Clears():
		return p.view.move(ctx, p.view.branches[v.Target], store.Advance{To: v.Head, Reason: v.grounds(), Spends: v.Subject})
	case last.State != gate.Held: // a held tip moves no cleared tip, yet pull requests are compared with it
		return p.store.Enqueue(ctx, store.SweepJob(p.repo.Repo, v.Target))
	}
	return nil
}

func (push) end(ctx context.Context, p *pass, c gate.Crossing) error {
	return p.store.DropReleases(ctx, p.repo.ID, c.Subject, "")
}

func (s *scope) everyPush(branch string) pushLog {
	return func(ctx context.Context) ([]gate.Person, error) { return s.repo.Pushers(ctx, branch) }
}

// pushesSince is for a protected branch, which nearly everyone has pushed to at some time.
func (s *scope) pushesSince(branch, commit string) pushLog {
	return func(ctx context.Context) ([]gate.Person, error) { return s.repo.PushersSince(ctx, branch, commit) }
}
