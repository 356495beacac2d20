package github

import (
	"context"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// PolicyAt reads the policy file of a commit, over defaults that may be nil. If that does not parse, the error is a *policy.Error.
func (r *Repo) PolicyAt(ctx context.Context, commit string, defaults *policy.Defaults) (*policy.Policy, error) {
	files, err := r.Reader().Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	text, err := detectors.ReadPolicy(ctx, files)
	if err != nil {
		return nil, err
	}
	return defaults.Parse(r.Name, text)
}
