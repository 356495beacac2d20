package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/markdown"
)

const alwaysWaits = "The policy has every deploy to this environment wait for a person."

// ownCommitEvents start runs that are about their own commit. Any other event is doubted, since GitHub keeps adding them.
var ownCommitEvents = []string{
	"push", "create", "release", "merge_group", "schedule", "workflow_dispatch", "repository_dispatch",
	"deployment", "deployment_status", "page_build", "dynamic",
}

// doubtAbout returns why a deploy needs approval whatever its commit's verdict, as a sentence, or "".
func (p *pass) doubtAbout(ctx context.Context, r rules, d waitingDeploy) (string, error) {
	// A doubt about the run comes first, since it binds the policy and the floor alike.
	doubt, err := p.doubtAboutRun(ctx, r, d)
	listed := slices.ContainsFunc(gate.Sides(r.policy, r.floor), func(s gate.Side) bool { return s.AlwaysHolds(d.Environment) })
	if err == nil && doubt == "" && listed {
		return alwaysWaits, nil
	}
	return doubt, err
}

func (p *pass) doubtAboutRun(ctx context.Context, r rules, d waitingDeploy) (string, error) {
	tied := slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.Subject.Kind() == gate.PullKind && v.Source == p.sourceOf(d.run) })
	switch event := d.run.Event; {
	case event == "":
		return "GitHub would not show this workflow run, so what it deploys is unknown. The App may lack the permission **Actions: read**.", nil
	case slices.Contains(ownCommitEvents, event):
		return "", nil
	case event == "pull_request_target" && tied:
		return p.view.doubtAboutBranches(ctx, r, p.repo.DefaultBranch)
	case !runsTestMerge(d.run):
		return fmt.Sprintf("A run started by %s can deploy a commit or an artifact other than its own, and GitHub does not say which. "+
			"Look at the run before you approve.", markdown.Code(event)), nil
	}
	if d.Doubt != "" {
		return d.Doubt, nil
	}
	bases, err := p.pulls.testMergeBases(ctx, p.sourceOf(d.run))
	if err != nil {
		return "", err
	} else if len(bases) == 0 {
		return "This run also takes content from its pull request's base, and that pull request cannot be found.", nil
	}
	// The run's merge stays as it was made, while an unprotected base can be cleaned, deleted or swapped for another.
	doubt, err := p.view.doubtAboutBranches(ctx, r, slices.DeleteFunc(slices.Clone(bases), func(base string) bool { return p.isProtected(base, r.policy) })...)
	if err != nil {
		return "", err
	} else if doubt != "" {
		return doubt, p.store.DoubtDeploy(ctx, d.Deploy, doubt)
	}
	return p.view.doubtAboutBranches(ctx, r, bases...)
}

// doubtAboutBranches is for a run that takes content from other branches, which its commit's verdict may not cover.
func (v *view) doubtAboutBranches(ctx context.Context, r rules, branches ...string) (string, error) {
	for _, name := range branches {
		switch sound, err := v.addsNothingHeld(ctx, r, name); {
		case errors.Is(err, errNoBranch):
			return fmt.Sprintf("This run also takes content from %s, which has since been deleted.", markdown.Code(name)), nil
		case err != nil:
			return "", err
		case !sound:
			return fmt.Sprintf("This run also takes content from %s, where there are held changes that nobody has approved.", markdown.Code(name)), nil
		}
	}
	return "", nil
}

func (v *view) addsNothingHeld(ctx context.Context, r rules, branch string) (bool, error) {
	tip, err := v.tipUnder(ctx, branch, r)
	if err != nil {
		return false, err
	}
	b, protected := v.branches[branch]
	if protected && b.cleared == tip {
		return true, nil
	}
	if within, err := v.repo.IsAncestor(ctx, tip, v.head); err != nil || within || protected {
		return within, err
	}
	against, err := v.runComparison(ctx, r, v.repo.DefaultBranch, tip)
	if err != nil {
		return false, err
	}
	authors, err := v.authorsOf(ctx, r, gate.Crossing{Repo: v.repo.Repo, Subject: gate.PushSubject(branch), Source: gate.NewSource(v.repo.ID, branch)})
	if err != nil {
		return false, err
	}
	return v.approvedAlready(ctx, r.forAuthors(authors), against, tip)
}
