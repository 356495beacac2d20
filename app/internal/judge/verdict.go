package judge

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A verdict is the decision on one crossing, and the check that is to show it.
type verdict struct {
	gate.Case
	gate.Decision
	question
	check string
	// hidden is true if the check has nothing to add to what the commit shows already.
	hidden bool
	// precedence chooses among verdicts that share a check and a state.
	precedence int
	// err is why the state is gate.Failed.
	err error
}

func (v *verdict) fail(err error) {
	v.Decision, v.Report, v.err = gate.Decision{State: gate.Failed}, nil, err
}

// strictest returns "" if there are no verdicts.
func strictest(verdicts []verdict) gate.State {
	if len(verdicts) == 0 {
		return ""
	}
	return slices.MaxFunc(verdicts, func(a, b verdict) int { return a.State.Strictness() - b.State.Strictness() }).State
}

// judge scans an open crossing, settles its pending acts, decides, and gives the decision its effect.
func (p *pass) judge(ctx context.Context, k kind, crossing gate.Crossing, history gate.History) verdict {
	rules, err := p.rules(ctx)
	v := verdict{Case: gate.Case{Crossing: crossing, History: history, Policy: rules.policy, Floor: rules.floor}, check: k.checkName(crossing, rules.policy)}
	if err == nil {
		v.question, err = k.ask(ctx, p, &v.Case, rules)
	}
	if err == nil {
		err = p.decide(ctx, rules.forAuthors(v.authors), &v)
	}
	if err == nil {
		err = k.conclude(ctx, p, &v)
	}
	if err != nil {
		v.fail(err)
	}
	return v
}

func (p *pass) decide(ctx context.Context, rules rules, v *verdict) (err error) {
	if v.Policy, v.Floor = rules.policy, rules.floor; v.Subject.Kind() != gate.PullKind {
		v.Policy = gate.ButtonOnly(v.Policy)
		if v.Floor != nil {
			v.Floor = gate.ButtonOnly(v.Floor)
		}
	}
	v.AlwaysOnly = v.Insists == alwaysWaits
	scan := func(commit string) (*detectors.Report, error) { return p.scan(ctx, rules, v.against, commit) }
	if v.Report, err = scan(v.Head); err != nil {
		return err
	}
	q := &inquiry{pass: p, Case: &v.Case, pushers: slices.Concat(v.authors, v.pushers), unreadLog: v.pushLog, scan: scan}
	if err := q.settle(ctx); err != nil {
		return err
	}
	roles, err := q.approverRoles(ctx)
	if err != nil {
		return err
	}
	v.Decision = v.Decide(roles)
	return nil
}

// keepRelease records what stands approved at a commit, for the merges and deploys that come after its subject has left it.
func (p *pass) keepRelease(ctx context.Context, v *verdict) error {
	switch {
	case v.State == gate.Released && len(v.Approvals) > 0 && p.isProtected(v.Target, v.Policy):
		return p.store.SaveRelease(ctx, p.repo.ID, store.Release{
			Subject: v.Subject, Head: v.Head, Target: v.Target, Mark: v.History.Mark(), Findings: gate.HeldIDs(v.Report),
		})
	case v.State == gate.Held:
		return p.store.DropReleases(ctx, p.repo.ID, v.Subject, v.Head)
	}
	return nil
}

// approvedAt returns the ids of the findings in those releases of a commit that count and have not been withdrawn.
func (p *pass) approvedAt(ctx context.Context, commit string, counts func(store.Release, gate.History) (bool, error)) ([]string, error) {
	releases, err := p.store.Releases(ctx, p.repo.ID, commit)
	if err != nil {
		return nil, err
	}
	var approved []string
	for _, release := range releases {
		history, err := p.store.History(ctx, p.repo.ID, release.Subject)
		if err != nil {
			return nil, err
		}
		if counted, err := counts(release, history); err != nil {
			return nil, err
		} else if counted && !history.WithdrawnSince(release.Mark) {
			approved = append(approved, release.Findings...)
		}
	}
	return approved, nil
}
