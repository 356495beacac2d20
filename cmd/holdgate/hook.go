package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/guard"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

type hookCommand struct {
	Agent     hookAgentCommand     `cmd:"" default:"withargs" help:"Answer a call from a coding agent. The word agent may be left out."`
	Git       hookGitCommand       `cmd:"" help:"Warn of what a fetch, checkout or merge brings. Git calls this."`
	Install   hookInstallCommand   `cmd:"" help:"Add the hook to an agent's settings, or to this repository."`
	Uninstall hookUninstallCommand `cmd:"" help:"Take out what install added."`
}

func (*hookCommand) Help() string {
	return `The agents are claude-code, codex, copilot, cursor and gemini-cli.

Examples:

	holdgate hook install claude-code
	holdgate hook install git
	holdgate hook uninstall claude-code`
}

// hookTimeout is within every agent's own. They go ahead when theirs ends, and holdgate must block first.
const hookTimeout = 20 * time.Second

type hookAgentCommand struct {
	Name     string        `arg:"" name:"agent" help:"claude-code, codex, copilot, cursor or gemini-cli."`
	Power    powerFlag     `embed:""`
	Policy   optional      `placeholder:"FILE" help:"Use this policy, not each repository's own."`
	Operator operatorFlags `embed:""`
}

func (c *hookAgentCommand) Run(ctx context.Context) error {
	collectLate()
	caller, err := agent.Named(c.Name)
	if err != nil {
		return err
	}
	// Neither the input nor a special file gives way to a context.
	defer time.AfterFunc(hookTimeout+2*time.Second, func() { complain("no answer in time"); os.Exit(exitError) }).Stop()
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	caller, event, err := caller.Read(os.Stdin)
	if err != nil {
		return err
	}
	g, err := newGuard(c.Operator, c.Policy)
	if err != nil && event.Moment != agent.BeforeTool {
		_, err = fmt.Fprint(output.Stdout, caller.Tell("holdgate: "+detectors.Printable(err.Error())))
		return err
	} else if err != nil {
		return err
	}
	g.Power = c.Power.Power
	answer, err := g.Answer(ctx, caller, event)
	if err == nil && answer != "" {
		_, err = fmt.Fprintln(output.Stdout, answer)
	}
	return err
}

func newGuard(operator operatorFlags, own optional) (g guard.Guard, err error) {
	if g.Policies, err = operator.policies(own); err != nil {
		return g, err
	}
	if g.Home, err = os.UserHomeDir(); err == nil {
		g.Home, err = filepath.EvalSymlinks(g.Home)
	}
	return g, err
}

type hookGitCommand struct {
	Hook      string        `arg:"" enum:"reference-transaction,post-checkout,post-merge" help:"One of ${enum}."`
	Arguments []string      `arg:"" optional:"" help:"What git gives that hook."`
	Operator  operatorFlags `embed:""`
}

func (c *hookGitCommand) Run(ctx context.Context) error {
	g, err := newGuard(c.Operator, "")
	if err != nil {
		return err
	}
	lead, held, err := g.Incoming(ctx, c.Hook, c.Arguments)
	if len(held) > 0 {
		fmt.Fprintf(output.Stderr, "holdgate: %s\n\n", lead)
		err = cmp.Or(output.WriteFindings(output.Stderr, held), err)
	}
	return err
}
