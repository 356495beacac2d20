package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
)

type passkeyCommand struct {
	List    passkeyListCommand    `cmd:"" help:"List the passkeys that people have enrolled."`
	Confirm passkeyConfirmCommand `cmd:"" help:"Let a passkey count, by the fingerprint that its owner has told you."`
	Remove  passkeyRemoveCommand  `cmd:"" help:"End the use of a passkey for good."`
}

func (*passkeyCommand) Help() string {
	return `These are for the operator, and work on the server's database while the server runs.

Examples:

	holdgate passkey list
	holdgate passkey confirm K7QD-3MXA-P2WF-6HZT
	holdgate passkey remove K7QD-3MXA-P2WF-6HZT`
}

type passkeyListCommand struct {
	Database databaseFlag  `embed:""`
	Format   output.Format `enum:"table,jsonl" default:"table" help:"One of ${enum}."`
}

func (*passkeyListCommand) Help() string {
	return `Example:

	holdgate passkey list --format jsonl`
}

func (c *passkeyListCommand) Run(ctx context.Context) error {
	all, err := app.ReadPasskeys(ctx, c.Database.location())
	if err != nil {
		return err
	}
	return output.Passkeys.WriteAll(output.Stdout, output.Stderr, c.Format, all)
}

// passkeyChoice names one passkey.
type passkeyChoice struct {
	Database    databaseFlag `embed:""`
	Fingerprint []string     `arg:"" help:"Its 16 characters, in any case, with or without hyphens."`
}

func (c passkeyChoice) change(ctx context.Context, change func(ctx context.Context, database, fingerprint string) (app.Passkey, error)) error {
	p, err := change(ctx, c.Database.location(), strings.Join(c.Fingerprint, " "))
	if err == nil {
		_, err = fmt.Fprintf(output.Stdout, "The passkey %s of %s is %s.\n", p.Fingerprint, p.Owner, p.State)
	}
	return err
}

type passkeyConfirmCommand struct {
	Choice passkeyChoice `embed:""`
}

func (*passkeyConfirmCommand) Help() string {
	return `Take the fingerprint from its owner, in person or on a call, and never from the list: an agent with their browser can enrol a passkey of its own in their name.

Example:

	holdgate passkey confirm K7QD-3MXA-P2WF-6HZT`
}

func (c *passkeyConfirmCommand) Run(ctx context.Context) error {
	return c.Choice.change(ctx, app.ConfirmPasskey)
}

type passkeyRemoveCommand struct {
	Choice passkeyChoice `embed:""`
}

func (*passkeyRemoveCommand) Help() string {
	return `The approvals that it has given stand until someone revokes them. "holdgate log --person LOGIN" lists them.

Example:

	holdgate passkey remove K7QD-3MXA-P2WF-6HZT`
}

func (c *passkeyRemoveCommand) Run(ctx context.Context) error {
	return c.Choice.change(ctx, app.RemovePasskey)
}
