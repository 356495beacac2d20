package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/detectors"
)

type scanCommand struct {
	Repo      optional      `placeholder:"DIR" xor:"repo" help:"The repository, or any folder in it. Default: the current folder."`
	Base      optional      `placeholder:"REV" xor:"base" help:"What the change is to enter. Default: the default branch, or HEAD with --patch, --staged, --worktree or --head @{u}."`
	Head      optional      `placeholder:"REV" xor:"head" help:"The change. Default: HEAD. With --pr, the commit that the pull request must be at."`
	Patch     optional      `placeholder:"FILE" xor:"head,source" help:"Judge a diff (- for standard input): by itself, or laid over --repo or --base."`
	PR        optional      `name:"pr" placeholder:"URL" xor:"source,repo,base,author" help:"Judge a pull request (or OWNER/REPO#N) through the API, with GH_TOKEN or GITHUB_TOKEN."`
	Worktree  bool          `xor:"head,source" help:"Judge what is on disk, with ignored files that tools act on, .git/config and .git/hooks."`
	Staged    bool          `xor:"head,source" help:"Judge what a commit would have."`
	Power     powerFlag     `embed:""`
	Author    optional      `placeholder:"LOGIN" xor:"author" help:"Who made the change, for the policy's strict_for."`
	Operator  operatorFlags `embed:""`
	GitHubURL string        `name:"github-url" env:"HOLDGATE_GITHUB_URL" placeholder:"URL" help:"Base of the REST API, for --pr. Default: https://api.github.com/"`
	Policy    optional      `placeholder:"FILE" help:"Use this policy, not the one at --base."`
	Format    output.Format `enum:"text,json,sarif,markdown,github" default:"text" help:"One of ${enum}."`
}

func (*scanCommand) Help() string {
	return `With no flags, it judges the commits that HEAD would bring into the default branch. It checks nothing out and runs nothing. Exits 0 on a pass, 1 on a hold and 2 on an error.

Examples:

	holdgate scan
	holdgate scan --pr https://github.com/acme/widgets/pull/42
	holdgate scan --worktree
	holdgate scan --head '@{u}' --power workstation
	holdgate scan --base main --head origin/feature --format json
	git diff | holdgate scan --patch - --repo .`
}

func (c *scanCommand) Run(ctx context.Context) error {
	collectLate()
	policies, err := c.Operator.policies(c.Policy)
	if err != nil {
		return err
	}
	var repo *gitrepo.Repo
	if patchAlone := c.Patch != "" && c.Repo == "" && c.Base == ""; c.PR == "" && !patchAlone {
		if repo, err = gitrepo.Open(c.Repo.or(".")); err != nil {
			return err
		}
		defer repo.Close()
	}
	selected, err := c.selectSource(ctx, repo)
	if err != nil {
		return err
	}
	if err := selected.SetPolicies(ctx, policies, string(c.Author)); err != nil {
		return err
	}
	selected.Power = c.Power.Power
	report, err := selected.Scan(ctx)
	if err != nil {
		return err
	}
	result := output.Result{Report: report, Subject: selected.Subject, Observe: selected.Observes(), Version: buildVersion()}
	if err := output.Write(output.Stdout, c.Format, result); err != nil {
		return err
	}
	if result.Verdict() == detectors.Pass {
		return nil
	}
	if c.Format == output.Text && slices.ContainsFunc(report.Findings, selected.IsAcceptable) {
		fmt.Fprintln(output.Stderr, "Some of this is outside version control. If it is yours, `holdgate accept` quietens it.")
	}
	return errHold
}

func (c *scanCommand) selectSource(ctx context.Context, repo *gitrepo.Repo) (*source.Source, error) {
	switch {
	case c.PR != "":
		return c.pullRequest(ctx)
	case c.Worktree:
		return source.Worktree(ctx, repo, c.Repo.or("."), c.Base.or("HEAD"))
	case c.Staged && c.Repo == "":
		return source.Staged(ctx, repo, ".", os.Getenv("GIT_INDEX_FILE"), c.Base.or("HEAD"))
	case c.Staged:
		return source.Staged(ctx, repo, string(c.Repo), "", c.Base.or("HEAD"))
	case c.Patch != "":
		return source.Patch(ctx, repo, string(c.Patch), c.Base.or("HEAD"))
	}
	if head := strings.ToLower(string(c.Head)); head == "@{u}" || head == "@{upstream}" {
		return source.Commits(ctx, repo, c.Base.or("HEAD"), head) // what a pull would bring
	}
	return source.Commits(ctx, repo, string(c.Base), c.Head.or("HEAD"))
}

func (c *scanCommand) pullRequest(ctx context.Context) (*source.Source, error) {
	github := appFlags{GitHubURL: c.GitHubURL}
	repo, number, err := source.ParsePull(string(c.PR), github.githubURL())
	if err != nil {
		return nil, err
	}
	client, err := github.client()
	if err != nil {
		return nil, err
	}
	return source.PullRequest(ctx, client, repo, number, string(c.Head))
}
