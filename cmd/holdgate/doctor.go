package main

import (
	"context"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
)

type doctorCommand struct {
	Target   string        `arg:"" name:"owner[/repo]" help:"A repository, or an account for all of its repositories."`
	App      appFlags      `embed:""`
	Operator operatorFlags `embed:""`
}

func (*doctorCommand) Help() string {
	return `Reads settings with the token in GH_TOKEN or GITHUB_TOKEN, and changes nothing. Exits 0 if all is well, 1 if a check fails or the token cannot see something, and 2 on an error.

Example:

	GH_TOKEN=$(gh auth token) holdgate doctor acme/widgets`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	return c.App.ask(c.Operator, func(client *app.Client, appID int64) (bool, error) {
		return client.Doctor(ctx, output.Stdout, c.Target, appID)
	})
}
