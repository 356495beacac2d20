package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A PolicySetter gives a change its policy, which never comes from the change itself.
type PolicySetter func(context.Context, *detectors.Change) error

// ChoosePolicy takes the policy from a file or, if file is empty, from each change's target.
func ChoosePolicy(file string) (PolicySetter, error) {
	if file == "" {
		return setTargetPolicy, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read policy: %w", err)
	}
	chosen, err := policy.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", file, err)
	}
	return func(_ context.Context, change *detectors.Change) error {
		change.Policy = chosen
		return nil
	}, nil
}

func setTargetPolicy(ctx context.Context, change *detectors.Change) error {
	if change.Target == nil {
		return nil
	}
	data, err := detectors.ReadPolicy(ctx, change.Target)
	if err == nil {
		change.Policy, err = policy.Parse(data)
	}
	if _, broken := errors.AsType[*policy.Error](err); broken {
		change.Policy, change.PolicyError = nil, err
		return nil
	}
	return err
}

// SetPolicies gives the change its policy and the floor in floorFile, if one is named, as they
// apply to its author. A pull request knows its own author.
func (s *Source) SetPolicies(ctx context.Context, setPolicy PolicySetter, floorFile, author string) error {
	home, repo, bot := s.Change, "", strings.HasSuffix(author, "[bot]")
	if s.pull != nil {
		home.Target, repo, author, bot = s.pull.DefaultBranch, s.pull.Repo, s.pull.Author, s.pull.ByBot
	}
	if err := setPolicy(ctx, &home); err != nil {
		return err
	}
	forAuthor := func(p *policy.Policy) *policy.Policy {
		if author == "" {
			return p
		}
		return p.ForAuthor(author, bot)
	}
	s.Change.Policy, s.Change.PolicyError = forAuthor(cmp.Or(home.Policy, policy.Default())), home.PolicyError
	if floorFile == "" {
		return nil
	}
	data, err := os.ReadFile(floorFile)
	if err != nil {
		return fmt.Errorf("read floor: %w", err)
	}
	floor, err := policy.ParseFloor(data)
	if err != nil {
		return fmt.Errorf("floor %s: %w", floorFile, err)
	}
	s.Change.Floor = forAuthor(floor.For(repo))
	return nil
}

// Observes reports whether neither the policy nor the floor enforces.
func (s *Source) Observes() bool {
	return s.Change.Policy.Mode == policy.ModeObserve && (s.Change.Floor == nil || s.Change.Floor.Mode == policy.ModeObserve)
}
