package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/tuning"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

type policySuggestCommand struct {
	Repo   optional    `placeholder:"DIR" help:"The repository, or any folder in it. Default: the current folder."`
	Replay replayFlags `embed:""`
	Policy optional    `placeholder:"FILE" help:"Add to this policy, not to the one at --head."`
}

func (*policySuggestCommand) Help() string {
	return `Prints the repository's policy with entries added, and says what each would have saved. No entry that it adds can let a change through that gains anything. Exits 0, or 2 on an error.

Example:

	holdgate policy suggest --last 500 > .github/holdgate.yml`
}

func (c *policySuggestCommand) Run(ctx context.Context) error {
	policies, err := c.Replay.Operator.policies(c.Policy)
	if err != nil {
		return err
	}
	repo, err := gitrepo.Open(c.Repo.or("."))
	if err != nil {
		return err
	}
	defer repo.Close()
	head, err := repo.Resolve(c.Replay.Head.or("HEAD"))
	if err != nil {
		return err
	}
	home, name := repo.Snapshot(head), repo.Name()
	present, err := policies.Text(ctx, home)
	if err == nil {
		_, err = policy.Parse(present)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", policy.Path, err)
	}
	progress := output.BacktestProgress(output.Stderr)
	result, err := c.Replay.replay(ctx, backtest.Replay{
		Repo: repo, Progress: func(done, total, _ int) { progress(done, total, -1) }, // the probe changes what is held
		SetPolicies: func(ctx context.Context, change *detectors.Change) error {
			err := policies.Apply(ctx, change, home, name)
			if err == nil {
				tuning.Probe(change.Policy)
			}
			return err
		},
	})
	if err != nil {
		return err
	}
	exposure, _, err := detectors.Audit(ctx, home)
	if err != nil {
		return err
	}
	text, err := tuning.Suggest(present, result, exposure)
	if err == nil {
		_, err = output.Stdout.Write(text)
	}
	return cmp.Or(err, unjudged(result))
}
