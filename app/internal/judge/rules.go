package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// rules are the policy in force in a repository.
type rules struct {
	// policy is the repository's, with the floor's branches and CI settings joined to it.
	policy *policy.Policy
	// floor is the operator's policy for this repository, or nil.
	floor *policy.Policy
	// commit is where the policy was looked for.
	commit string
	// broken is why the file there is no policy, if it is not.
	broken error
}

func (r rules) forAuthors(authors []gate.Person) rules {
	r.policy = gate.PolicyFor(r.policy, authors)
	if r.floor != nil {
		r.floor = gate.PolicyFor(r.floor, authors)
	}
	return r
}

// observes reports whether neither the policy nor the floor is enforced.
func (r rules) observes() bool { return gate.Observes(r.policy, r.floor) }

// dependsOnAuthors reports whether it matters who wrote what.
func (r rules) dependsOnAuthors() bool {
	return slices.ContainsFunc(gate.Sides(r.policy, r.floor), func(s gate.Side) bool { return len(s.StrictFor) > 0 })
}

func (v *view) withFloor(r rules) rules {
	r.floor = v.floor.For(v.repo.Name)
	r.policy = gate.WithFloor(r.policy, r.floor)
	return r
}

// rules reads the policy at the default branch's cleared tip, so that one pushed directly cannot
// release itself. Even with an error, the result has a policy.
func (v *view) rules(ctx context.Context) (rules, error) {
	trunk, err := v.protected(ctx, v.repo.DefaultBranch)
	if err != nil {
		last, lastErr := v.lastRules(ctx)
		return last, errors.Join(err, lastErr)
	}
	return v.rulesAt(ctx, trunk.cleared)
}

// rulesAt reads the policy at a commit. Where that is broken, or err is set, the last valid policy
// stands in, so that the check keeps its name and the same people can approve.
func (v *view) rulesAt(ctx context.Context, commit string) (r rules, err error) {
	if known, ok := v.policies[commit]; ok {
		return known, nil
	}
	r.commit = commit
	content, err := v.policyFile(ctx, commit)
	if err == nil {
		r.policy, err = policy.Parse(content)
	}
	if err == nil {
		err = v.store.SavePolicy(ctx, v.repo.ID, *r.policy)
	} else {
		if _, broken := errors.AsType[*policy.Error](err); broken {
			r.broken, err = err, nil
		}
		last, lastErr := v.lastValidPolicy(ctx)
		r.policy, err = last, errors.Join(err, lastErr)
	}
	if r = v.withFloor(r); err == nil {
		v.policies[commit] = r
	}
	return r, err
}

// lastRules does not call GitHub.
func (v *view) lastRules(ctx context.Context) (rules, error) {
	last, err := v.lastValidPolicy(ctx)
	return v.withFloor(rules{policy: last}), err
}

func (v *view) lastValidPolicy(ctx context.Context) (*policy.Policy, error) {
	last, err := v.store.LastValidPolicy(ctx, v.repo.ID)
	last.Mode = policy.ModeEnforce
	return last, err
}

func (v *view) policyFile(ctx context.Context, commit string) ([]byte, error) {
	snapshot, err := v.repo.Reader().Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	return detectors.ReadPolicy(ctx, snapshot)
}
