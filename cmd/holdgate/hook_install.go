package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/install"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

// hookTarget is what install and uninstall share.
type hookTarget struct {
	Name   string `arg:"" name:"agent|git" help:"claude-code, codex, copilot, cursor, gemini-cli or git."`
	Yes    bool   `short:"y" help:"Do not ask. Without a terminal, it never does."`
	DryRun bool   `help:"Only show the change."`
}

type hookInstallCommand struct {
	Target hookTarget `embed:""`
	Power  powerFlag  `embed:""`
}

type hookUninstallCommand struct {
	Target hookTarget `embed:""`
}

const gitCaveat = `These hooks only warn. They cannot stop a fetch, a pull or a checkout, so files that have been checked out are on your disk
when you read of them. A hook folder in the repository, an editor that has it open, or direnv can run them at once.
They say nothing of a clone, a reset, a stash, a cherry-pick or a patch.`

func (c *hookInstallCommand) Run(ctx context.Context) error {
	flags := ""
	if c.Power.Power != detectors.Contained {
		flags = " --power " + string(c.Power.Power)
	}
	edits, caveat, err := c.Target.plan(flags, true)
	if err != nil {
		return err
	}
	err = c.Target.apply(ctx, edits, "It is installed already.", "Installed. `holdgate hook uninstall "+c.Target.Name+"` undoes that.")
	if err == nil && caveat != "" {
		fmt.Fprintf(output.Stdout, "\n%s\n", caveat)
	}
	return err
}

func (c *hookUninstallCommand) Run(ctx context.Context) error {
	edits, _, err := c.Target.plan("", false)
	if err != nil {
		return err
	}
	return c.Target.apply(ctx, edits, "It is not installed.", "Removed.")
}

func (t hookTarget) plan(flags string, adds bool) (edits []install.Edit, caveat string, err error) {
	if t.Name != "git" {
		a, err := agent.Named(t.Name)
		home, homeErr := os.UserHomeDir()
		if err := cmp.Or(err, homeErr); err != nil {
			return nil, "", err
		}
		edits, err = install.Agent(a, home, flags, adds)
		return edits, a.Caveat, err
	}
	repo, err := gitrepo.Open(".")
	if err != nil {
		return nil, "", err
	}
	defer repo.Close()
	layout, err := repo.Layout(".")
	if err == nil {
		edits, err = install.Git(repo, layout, adds)
	}
	return edits, gitCaveat, err
}

func (t hookTarget) apply(ctx context.Context, edits []install.Edit, ifNone, ifDone string) error {
	for _, edit := range edits {
		fmt.Fprintf(output.Stdout, "In %s:\n", detectors.Printable(edit.Path))
		printLines(edit.Lines())
	}
	switch {
	case len(edits) == 0:
		ifDone = ifNone
	case t.DryRun:
		ifDone, edits = "Nothing was changed.", nil
	case !t.Yes && term.IsTerminal(int(os.Stdin.Fd())) && !confirm(ctx, "Make this change?"):
		return errHold
	}
	for _, edit := range edits {
		if err := edit.Apply(); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(output.Stdout, ifDone)
	return err
}

// printLines indents text that is not ours, and keeps it text.
func printLines(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(output.Stdout, "   ", detectors.Printable(strings.ReplaceAll(line, "\t", "    ")))
	}
	fmt.Fprintln(output.Stdout)
}
