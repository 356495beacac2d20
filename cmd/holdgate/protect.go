package main

import (
	"context"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
)

type protectCommand struct {
	Target      string        `arg:"" name:"owner[/repo]" help:"A repository, or an account for all of its repositories."`
	Apply       bool          `help:"Make the changes. Without this they are only shown."`
	BypassTeam  optional      `placeholder:"TEAM" help:"The team that may merge in an emergency. An organisation must name one."`
	Environment []string      `placeholder:"NAME" sep:"none" help:"Gate only this environment; may be repeated. Default: all."`
	App         appFlags      `embed:""`
	Operator    operatorFlags `embed:""`
}

func (*protectCommand) Help() string {
	return `Needs an admin's token in GH_TOKEN or GITHUB_TOKEN. It only adds rules, so it is safe to run again. Exits 1 if something is left that it cannot mend or see, and 2 on an error.

Examples:

	holdgate protect acme/widgets
	holdgate protect acme/widgets --apply --bypass-team on-call`
}

func (c *protectCommand) Run(ctx context.Context) error {
	return c.App.ask(c.Operator, func(client *app.Client, appID int64) (bool, error) {
		return client.Protect(ctx, output.Stdout, app.ProtectOptions{
			Target: c.Target, AppID: appID, Apply: c.Apply, BypassTeam: string(c.BypassTeam), Environments: c.Environment,
		})
	})
}
