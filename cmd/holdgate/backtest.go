package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

// replayFlags say how much history is judged, and by what.
type replayFlags struct {
	Head     optional      `placeholder:"REV" help:"The newest commit to replay. Default: HEAD."`
	Last     int           `placeholder:"N" default:"200" help:"How many commits to replay. Default: ${default}."`
	Operator operatorFlags `embed:""`
}

// replay fails if there is no history, but not for a commit that cannot be judged.
func (f replayFlags) replay(ctx context.Context, r backtest.Replay) (result *backtest.Result, err error) {
	if r.Last = f.Last; f.Last < 1 {
		return nil, errors.New("--last must be 1 or more")
	}
	if r.Head, err = r.Repo.Resolve(f.Head.or("HEAD")); err != nil {
		return nil, err
	}
	if result, err = r.Run(ctx); err == nil && len(result.Commits) == 0 {
		return nil, fmt.Errorf("there is no history to replay: %s", output.DescribeBoundary(*result.Boundary))
	}
	return result, err
}

func unjudged(result *backtest.Result) error {
	if i := slices.IndexFunc(result.Commits, func(c backtest.Commit) bool { return c.Error != "" }); i >= 0 {
		return fmt.Errorf("%s could not be judged, such as %.12s: %s", output.Count(result.Errors, "commit"), result.Commits[i].ID, result.Commits[i].Error)
	}
	return nil
}

type backtestCommand struct {
	Repos  repoFlags     `embed:""`
	Replay replayFlags   `embed:""`
	Policy optional      `placeholder:"FILE" help:"Use this policy, not the one at each commit's parent."`
	Format output.Format `enum:"text,json" default:"text" help:"One of ${enum}."`
}

func (*backtestCommand) Help() string {
	return `Judges each commit of the first-parent history against its first parent, so a merged pull request counts once. Exits 0 however many are held, and 2 if a commit could not be judged.

Examples:

	holdgate backtest
	holdgate backtest --head origin/main --last 1000 --policy draft.yml
	holdgate backtest --repo widgets --repo gadgets --defaults defaults.yml`
}

func (c *backtestCommand) Run(ctx context.Context) error {
	policies, err := c.Replay.Operator.policies(c.Policy)
	if err != nil {
		return err
	}
	replay := func(repo *gitrepo.Repo, progress func(done, total, held int)) (*backtest.Result, error) {
		name := repo.Name()
		return c.Replay.replay(ctx, backtest.Replay{Repo: repo, Progress: progress, SetPolicies: func(ctx context.Context, change *detectors.Change) error {
			return policies.Apply(ctx, change, change.Target, name)
		}})
	}
	if c.Repos.areMany() {
		return c.Repos.summarise(ctx, c.Format, "commit", func(repo *gitrepo.Repo, name string) (app.Summary, error) {
			result, err := replay(repo, func(int, int, int) {})
			if err != nil {
				return app.Summary{}, err
			}
			return result.Summary(name), unjudged(result)
		})
	}
	repo, err := c.Repos.openOne()
	if err != nil {
		return err
	}
	defer repo.Close()
	result, err := replay(repo, output.BacktestProgress(output.Stderr))
	if err != nil {
		return err
	}
	return cmp.Or(output.WriteBacktest(output.Stdout, c.Format, gitrepo.ShortName(c.Replay.Head.or("HEAD")), result), unjudged(result))
}
