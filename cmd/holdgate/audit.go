package main

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

type auditCommand struct {
	Repo   optional      `placeholder:"DIR" help:"The repository, or any folder in it. Default: the current folder."`
	Rev    optional      `placeholder:"REV" help:"The commit to list. Default: HEAD."`
	Format output.Format `enum:"text,json" default:"text" help:"One of ${enum}."`
}

func (*auditCommand) Help() string {
	return `Exits 0 whatever it finds, and 2 on an error.

Examples:

	holdgate audit
	holdgate audit --repo ../widgets --rev origin/main --format json`
}

func (c *auditCommand) Run(ctx context.Context) error {
	collectLate()
	repo, err := gitrepo.Open(c.Repo.or("."))
	if err != nil {
		return err
	}
	defer repo.Close()
	revision := c.Rev.or("HEAD")
	commit, err := repo.Resolve(revision)
	if err != nil {
		return err
	}
	exposure, findings, err := detectors.Audit(ctx, repo.Snapshot(commit))
	if err != nil {
		return fmt.Errorf("audit %s: %w", revision, err)
	}
	return output.WriteAudit(output.Stdout, c.Format, revision, exposure, findings)
}
