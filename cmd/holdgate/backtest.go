package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
)

type backtestCommand struct {
	Repo   optional      `placeholder:"DIR" help:"The repository, or any folder in it. Default: the current folder."`
	Head   optional      `placeholder:"REV" help:"The newest commit to replay. Default: HEAD."`
	Last   int           `placeholder:"N" default:"200" help:"How many commits to replay. Default: ${default}."`
	Policy optional      `placeholder:"FILE" help:"Use this policy, not the one at each commit's parent."`
	Format output.Format `enum:"text,json" default:"text" help:"One of ${enum}."`
}

func (*backtestCommand) Help() string {
	return `Judges each commit of the first-parent history against its first parent, so a merged pull request counts once. Exits 0 however many are held, and 2 if a commit could not be judged.

Examples:

	holdgate backtest
	holdgate backtest --head origin/main --last 1000 --policy draft.yml`
}

func (c *backtestCommand) Validate() error {
	if c.Last < 1 {
		return errors.New("--last must be 1 or more")
	}
	return nil
}

func (c *backtestCommand) Run(ctx context.Context) error {
	setPolicy, err := source.ChoosePolicy(string(c.Policy))
	if err != nil {
		return err
	}
	repo, err := gitrepo.Open(c.Repo.or("."))
	if err != nil {
		return err
	}
	defer repo.Close()
	revision := c.Head.or("HEAD")
	head, err := repo.Resolve(revision)
	if err != nil {
		return err
	}
	result, err := backtest.Replay{
		Repo: repo, Head: head, Last: c.Last, SetPolicy: setPolicy,
		Progress: output.BacktestProgress(output.Stderr, term.IsTerminal(int(os.Stderr.Fd()))),
	}.Run(ctx)
	if err != nil {
		return err
	}
	if len(result.Commits) == 0 {
		return fmt.Errorf("there is no history to replay: %s", output.DescribeBoundary(*result.Boundary))
	}
	if err := output.WriteBacktest(output.Stdout, c.Format, gitrepo.ShortName(revision), result); err != nil {
		return err
	}
	if result.Errors > 0 {
		return fmt.Errorf("%s could not be judged: the report says why", output.Count(result.Errors, "commit"))
	}
	return nil
}
