package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/guard"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/detectors"
)

type acceptCommand struct {
	Repo optional `placeholder:"DIR" help:"The repository, or any folder in it. Default: the current folder."`
	Yes  bool     `short:"y" help:"Do not ask."`
}

func (*acceptCommand) Help() string {
	return `Shows what --worktree holds outside version control: git's hooks and settings, and ignored files. What you accept is quiet until it changes. It also offers each write, here or outside any checkout, that was refused to an agent which cannot ask. Exits 0 if all was accepted, 1 if not, and 2 on an error.

Example:

	holdgate accept`
}

func (c *acceptCommand) Run(ctx context.Context) error {
	dir, _ := filepath.Abs(c.Repo.or(".")) // without a current folder there is no checkout
	top := gitrepo.FindTop(dir)
	refused, err := guard.Refused(top)
	if err != nil {
		return err
	}
	var declined error
	for _, r := range refused {
		fmt.Fprintln(output.Stdout, "An agent was refused this write:")
		printLines(slices.Concat(r.Reasons, []string{""}, strings.Split(strings.TrimRight(r.Added, "\r\n"), "\n")))
		if !c.Yes && !confirm(ctx, "Let it make that write?") {
			declined = errHold
			continue
		}
		if err := guard.Accept(r.ID); err != nil {
			return err
		}
		fmt.Fprint(output.Stdout, "The agent may make that write for an hour.\n\n")
	}
	if len(refused) > 0 && top == "" {
		return declined
	}
	return cmp.Or(c.acceptWorktree(ctx), declined)
}

func (c *acceptCommand) acceptWorktree(ctx context.Context) error {
	repo, err := gitrepo.Open(c.Repo.or("."))
	if err != nil {
		return err
	}
	defer repo.Close()
	// No policy applies, so that what is accepted stays quiet under any.
	selected, err := source.Worktree(ctx, repo, c.Repo.or("."), "HEAD")
	if err != nil {
		return err
	}
	report, err := selected.Scan(ctx)
	if err != nil {
		return err
	}
	private := report.Without(func(f detectors.Finding) bool { return !selected.IsAcceptable(f) }).Findings
	if len(private) == 0 {
		_, err := fmt.Fprintln(output.Stdout, "Nothing outside version control holds here.")
		return err
	}
	fmt.Fprint(output.Stdout, "Outside version control:\n\n")
	if err := output.WriteFindings(output.Stdout, private); err != nil {
		return err
	}
	if !c.Yes && !confirm(ctx, "Accept these as your own?") {
		return errHold
	}
	if err := selected.Accept(private); err != nil {
		return err
	}
	_, err = fmt.Fprintf(output.Stdout, "Accepted %s. Each is quiet until it changes.\n", output.Count(len(private), "finding"))
	return err
}

var answers = bufio.NewReader(os.Stdin)

// confirm takes anything but a yes for a no, and so the end of the input and a signal.
func confirm(ctx context.Context, question string) bool {
	fmt.Fprint(output.Stdout, question, " [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := answers.ReadString('\n')
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		if answer == "y" || answer == "yes" {
			return true
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(output.Stdout, "Not done.")
	return false
}
