package main

import (
	"context"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
)

type pendingCommand struct {
	Listing listingFlags `embed:""`
}

func (*pendingCommand) Help() string {
	return `Lists held pull requests, pushes and merge groups with a link to the check, then waiting deploys with a link to the run. It only reads the server's database, and the server may be running.

Examples:

	holdgate pending
	holdgate pending --repo acme/widgets --format jsonl`
}

func (c *pendingCommand) Run(ctx context.Context) error {
	all, err := app.ReadPending(ctx, c.Listing.Database.location(), string(c.Listing.Repo))
	if err != nil {
		return err
	}
	return output.Pending.WriteAll(output.Stdout, output.Stderr, c.Listing.Format, all)
}
