package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// advance moves the cleared tip of the default branch, which has the policy, and then those of any given branches that are protected.
// It comes before every decision that rests on either.
func (v *visit) advance(ctx context.Context, branches ...string) error {
	k := v.known
	if trunk := k.Repo().DefaultBranch; !slices.Contains(v.caughtUp, trunk) {
		if err := v.catchUp(ctx, trunk); err != nil {
			return err
		}
		if err := v.do(ctx, func() effects.List { return tips.KeepPolicy(k) }); err != nil {
			return err
		}
	}
	protected, err := facts.Decide(ctx, k, func() []string {
		return slices.DeleteFunc(slices.Clone(branches), func(name string) bool { return !k.IsProtected(name) })
	})
	return errors.Join(err, each(protected, func(name string) error { return v.catchUp(ctx, name) }))
}

// catchUp moves one cleared tip as far as needs no human, once in a visit.
func (v *visit) catchUp(ctx context.Context, branch string) error {
	for !slices.Contains(v.caughtUp, branch) {
		switch more, err := decide(ctx, v, func() (bool, effects.List) { return tips.Next(v.known, branch) }); {
		case errors.Is(err, store.ErrMoved):
			v.known.ForgetBranch(branch)
		case err != nil:
			return err
		case !more:
			v.caughtUp = append(v.caughtUp, branch)
		}
	}
	return nil
}

// lastRules has a policy even with an error.
func (v *visit) lastRules(ctx context.Context) (gate.Rules, error) {
	rules, err := facts.Decide(ctx, v.known, v.known.LastRules)
	rules.Policy = cmp.Or(rules.Policy, policy.Default())
	return rules, err
}
