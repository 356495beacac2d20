package facts

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Rules returns the policy at the default branch's cleared tip, so that one pushed directly cannot release itself.
func (k *Known) Rules() gate.Rules {
	trunk := k.Trunk()
	k.Tip(trunk.Name) // which must exist
	return orDefault(ask(k, &k.fetched.rules, trunk.Cleared, func(ctx context.Context) (gate.Rules, error) { return k.readRules(ctx, trunk.Cleared) }))
}

// readRules lets the last valid policy stand in for a broken one, so that the check keeps its name and the same people can approve.
func (k *Known) readRules(ctx context.Context, commit string) (r gate.Rules, err error) {
	text, err := k.readPolicyFile(ctx, commit)
	if err == nil {
		r.Policy, err = k.from.Defaults.Parse(k.Repo().Name, text)
	}
	if _, broken := errors.AsType[*policy.Error](err); broken {
		cause := err
		r, err = k.readLastRules(ctx)
		r.Commit, r.Broken = commit, cause
		return r, err
	} else if err != nil {
		return r, err
	}
	r.Commit = commit
	return k.withFloor(r), nil
}

// LastRules returns the last valid policy, enforced. It costs no call to GitHub.
func (k *Known) LastRules() gate.Rules {
	return orDefault(askOnce(k, &k.stored.lastRules, k.readLastRules))
}

func (k *Known) readLastRules(ctx context.Context) (gate.Rules, error) {
	last, err := k.from.Store.LastValidPolicy(ctx, k.Repo().ID, k.from.Defaults.For(k.Repo().Name))
	last.Mode = policy.ModeEnforce
	return k.withFloor(gate.Rules{Policy: last}), err
}

func (k *Known) withFloor(r gate.Rules) gate.Rules {
	r.Floor = k.from.Floor.For(k.Repo().Name)
	r.Own, r.Policy = r.Policy, gate.WithFloor(r.Policy, r.Floor)
	return r
}

// orDefault keeps a decision that lacks the rules from meeting a nil policy.
func orDefault(r gate.Rules) gate.Rules {
	if r.Policy == nil {
		r.Policy = policy.Default()
	}
	return r
}

type policyFile struct {
	text     string
	readable bool
}

// PolicyFile returns the text of the policy at a commit. It reports false if the commit is gone, or the file is none to read.
func (k *Known) PolicyFile(commit string) (text string, readable bool) {
	file := ask(k, &k.fetched.policyFiles, commit, func(ctx context.Context) (policyFile, error) {
		text, err := k.readPolicyFile(ctx, commit)
		if _, broken := errors.AsType[*policy.Error](err); broken || errors.Is(err, github.ErrNotFound) {
			return policyFile{}, nil
		}
		return policyFile{string(text), true}, err
	})
	return file.text, file.readable
}

func (k *Known) readPolicyFile(ctx context.Context, commit string) ([]byte, error) {
	snapshot, err := k.from.GitHub.Reader().Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	return detectors.ReadPolicy(ctx, snapshot)
}
