package main

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

type auditCommand struct {
	Repos  repoFlags     `embed:""`
	Rev    optional      `placeholder:"REV" help:"The commit to list. Default: HEAD."`
	Format output.Format `enum:"text,json" default:"text" help:"One of ${enum}."`
}

func (*auditCommand) Help() string {
	return `Exits 0 whatever it finds, and 2 on an error.

Examples:

	holdgate audit
	holdgate audit --repo ../widgets --rev origin/main --format json
	holdgate audit --repo widgets --repo gadgets`
}

func (c *auditCommand) Run(ctx context.Context) error {
	revision := c.Rev.or("HEAD")
	if c.Repos.areMany() {
		return c.Repos.summarise(ctx, c.Format, "file", func(repo *gitrepo.Repo, name string) (app.Summary, error) {
			return summariseFiles(ctx, repo, revision, name)
		})
	}
	collectLate()
	repo, err := c.Repos.openOne()
	if err != nil {
		return err
	}
	defer repo.Close()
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

// summariseFiles counts a file as held if adding it would hold. Its noise is how many things in it run.
func summariseFiles(ctx context.Context, repo *gitrepo.Repo, revision, name string) (s app.Summary, err error) {
	commit, err := repo.Resolve(revision)
	if err != nil {
		return s, err
	}
	snapshot := repo.Snapshot(commit)
	findings, err := detectors.Inventory(ctx, snapshot)
	if err != nil {
		return s, err
	}
	files := 0
	if err := gitrepo.Walk(ctx, snapshot, func(string, detectors.Entry) { files++ }); err != nil {
		return s, err
	}
	s = app.NewSummary(name, files)
	for _, f := range findings {
		if path := detectors.Printable(f.Path); s.Paths[path] > 0 {
			s.Paths[path]++
		} else {
			s.Add([]detectors.Severity{f.Severity}, []string{f.Path}) // its worst comes first
		}
	}
	return s, nil
}
