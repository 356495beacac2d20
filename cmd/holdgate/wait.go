package main

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
)

type waitCommand struct {
	Repo     string        `arg:"" name:"owner/repo" help:"The repository."`
	Commit   string        `arg:"" help:"The full id of the commit that the job builds."`
	Timeout  time.Duration `default:"30m" help:"How long to wait; 0 looks once."`
	Branch   optional      `placeholder:"PATTERN" help:"Also trust the check of this protected branch or pattern, from the policy."`
	App      appFlags      `embed:""`
	Operator operatorFlags `embed:""`
}

func (*waitCommand) Help() string {
	return `Needs the App's id, and a token in GH_TOKEN or GITHUB_TOKEN. Exits 0 once the commit has passed or been released, 1 if it is held at the time-out, and 2 on an error or with no verdict. Put the step where a pull request cannot edit it.

Example:

	holdgate wait acme/widgets "$COMMIT" --app-id 12345 --timeout 1h`
}

func (c *waitCommand) Run(ctx context.Context) error {
	return c.App.ask(c.Operator, func(client *app.Client, appID int64) (bool, error) {
		return client.Wait(ctx, output.Stdout, app.WaitOptions{Repo: c.Repo, Commit: c.Commit, AppID: appID, Branch: string(c.Branch), Timeout: c.Timeout})
	})
}
