package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// PolicyFiles name the files that say what holds. Each is optional.
type PolicyFiles struct {
	// Policy takes the place of a repository's own file.
	Policy, Defaults, Floor string
}

// Policies are what those files say. A change's policy never comes from the change itself.
type Policies struct {
	Defaults *policy.Defaults
	Floor    *policy.Floor
	// chosen is the text that takes the place of a repository's own file, or nil.
	chosen []byte
}

// Read fails for a file with a mistake in it.
func (f PolicyFiles) Read() (p Policies, err error) {
	if p.Defaults, _, err = readFile("defaults", f.Defaults, policy.ParseDefaults); err == nil {
		p.Floor, _, err = readFile("floor", f.Floor, policy.ParseFloor)
	}
	if err == nil {
		_, p.chosen, err = readFile("policy", f.Policy, policy.Parse)
	}
	return p, err
}

func readFile[T any](kind, file string, parse func([]byte) (*T, error)) (*T, []byte, error) {
	if file == "" {
		return nil, nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", kind, err)
	}
	parsed, err := parse(text)
	if err != nil {
		return nil, nil, fmt.Errorf("%s %s: %w", kind, file, err)
	}
	return parsed, text, nil
}

// Text returns the repository's own policy: the chosen file, or else the one in home, which may be nil.
func (p Policies) Text(ctx context.Context, home detectors.Snapshot) ([]byte, error) {
	if p.chosen != nil || home == nil {
		return p.chosen, nil
	}
	return detectors.ReadPolicy(ctx, home)
}

// Apply gives a change its policy and its floor, as they are for a repository whose "owner/name" may be unknown.
func (p Policies) Apply(ctx context.Context, change *detectors.Change, home detectors.Snapshot, repo string) error {
	text, err := p.Text(ctx, home)
	if err == nil {
		change.Policy, err = p.Defaults.Parse(repo, text)
	}
	if _, broken := errors.AsType[*policy.Error](err); broken {
		change.Policy, change.PolicyError, err = p.Defaults.For(repo), err, nil
		change.Policy.Mode = policy.ModeEnforce
	}
	change.Floor = p.Floor.For(repo)
	return err
}

// SetPolicies gives the change its policies, as they apply to its author. A pull request knows its own authors.
func (s *Source) SetPolicies(ctx context.Context, p Policies, author string) error {
	home := s.Change.Target
	if s.pull != nil {
		home = s.pull.DefaultBranch
	}
	err := p.Apply(ctx, &s.Change, home, s.repoName)
	if s.pull == nil && p.Floor != nil {
		// Whoever can write to a clone can give it any name, and that must not switch the floor off.
		s.Change.Floor.Mode = p.Floor.For("").Mode
	}
	for _, applied := range []**policy.Policy{&s.Change.Policy, &s.Change.Floor} {
		switch {
		case err != nil || *applied == nil:
		case s.pull != nil:
			*applied, err = s.pull.ForAuthors(ctx, *applied)
		case author != "":
			*applied = (*applied).ForAuthor(author, strings.HasSuffix(author, "[bot]"))
		}
	}
	return err
}

// Observes reports whether neither the policy nor the floor enforces.
func (s *Source) Observes() bool {
	return s.Change.Policy.Mode == policy.ModeObserve && (s.Change.Floor == nil || s.Change.Floor.Mode == policy.ModeObserve)
}
