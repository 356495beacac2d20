package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/markdown"
)

// A waitingDeploy is a job that GitHub holds until this App answers. To hold it is to stay silent.
type waitingDeploy struct {
	store.Deploy
	run github.Run
	// doubt is why the verdict on its commit cannot release it, if it cannot.
	doubt   string
	subject gate.Subject
	// answer is github.Note while it is to wait.
	answer github.Answer
}

func (p *pass) loadDeploys(ctx context.Context) error {
	deploys, err := p.store.Deploys(ctx, p.repo.ID, p.head)
	p.deploys = nil
	for _, d := range deploys {
		p.deploys = append(p.deploys, waitingDeploy{Deploy: d})
	}
	return err
}

// findDeploys adds those whose requests were lost, and marks those of abandoned branches.
func (p *pass) findDeploys(ctx context.Context) error {
	var errs []error
	for _, run := range p.runs.all(ctx) {
		if run.Status != RunWaiting {
			continue
		}
		pending, err := p.repo.PendingDeployments(ctx, run.ID)
		if !github.IsFinal(err) {
			errs = append(errs, err)
		}
		errs = append(errs, p.store.TieDeploys(ctx, p.repo.ID, run.ID, p.head, p.sourceOf(run), pending))
	}
	for _, source := range p.abandoned {
		errs = append(errs, p.store.AbandonDeploys(ctx, p.repo.Repo, source))
	}
	return errors.Join(append(errs, p.loadDeploys(ctx))...)
}

// judgeDeploys chooses an answer for each waiting deploy, and tells those that must wait why.
func (p *pass) judgeDeploys(ctx context.Context, r rules) error {
	errs := []error{p.findDeploys(ctx)}
	found := p.deploys
	p.deploys = nil
	for _, d := range found {
		errs = append(errs, p.classify(ctx, r, d))
	}
	errs = append(errs, p.visitAll(ctx, p.subjects(gate.DeployKind)))
	for i := range p.deploys {
		errs = append(errs, p.judgeDeploy(ctx, &p.deploys[i]))
	}
	return errors.Join(errs...)
}

// classify adds a deploy to p.deploys with its run and subject, unless the run has ended.
func (p *pass) classify(ctx context.Context, r rules, d waitingDeploy) (err error) {
	if d.run, err = p.runs.withID(ctx, d.Run); err != nil {
		return err
	}
	if d.run.Status == runCompleted {
		return p.endDeploy(ctx, d, store.DeployGone)
	}
	if err := p.pulls.list(ctx); err != nil {
		return err
	}
	if d.doubt, err = p.doubtAbout(ctx, r, d); err != nil {
		return err
	}
	key := deployKey{head: p.head, environment: d.Environment}
	if d.doubt != "" {
		key.attempt = fmt.Sprintf("%d.%d", d.Run, d.run.Attempt)
	}
	d.subject = key.subject()
	p.deploys = append(p.deploys, d)
	return nil
}

// judgeDeploy gives a deploy a crossing of its own only if nothing else can release it, or it has had one before.
func (p *pass) judgeDeploy(ctx context.Context, d *waitingDeploy) error {
	_, shown := p.latest[deployCheck(d.Environment)]
	if d.doubt != "" || p.standing == "" || shown {
		if err := p.visit(ctx, d.subject); err != nil {
			return err
		}
	}
	i := slices.IndexFunc(p.verdicts, func(v verdict) bool { return v.Subject == d.subject })
	own, state := i >= 0, p.standing
	if own {
		state = p.verdicts[i].State
	} else {
		i = slices.IndexFunc(p.verdicts, func(v verdict) bool { return v.governsRuns && v.State == gate.Held })
	}
	waits, err := false, error(nil)
	switch {
	case state.Clears():
		d.answer = github.Approve
		return nil
	case state != gate.Held:
		return nil
	case d.Abandoned && !slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.Subject.Kind() == gate.PullKind }):
		d.answer = github.Reject
	default:
		waits, err = p.note(ctx, *d, p.verdicts[i].check)
	}
	if own && !shown {
		// Deploys can share a verdict, and one that waits is enough to need its button.
		first := slices.IndexFunc(p.deploys, func(other waitingDeploy) bool { return other.subject == d.subject })
		p.verdicts[i].hidden = !waits && (p.verdicts[i].hidden || p.deploys[first].Seq == d.Seq)
	}
	return err
}

// note tells a deploy why it waits, once. It reports false if that shows the deploy to wait for some other rule.
func (p *pass) note(ctx context.Context, d waitingDeploy, check string) (ours bool, err error) {
	if d.Noted {
		return true, nil
	}
	text := fmt.Sprintf("Held by holdgate until a person approves. See the check %s on commit %.7s.", markdown.Code(check), p.head)
	accepted, err := p.repo.AnswerDeployment(ctx, d.Run, d.Environment, github.Note, text)
	switch {
	case err != nil && !github.IsFinal(err):
		return true, err
	case !accepted && !d.Requested:
		return false, p.endDeploy(ctx, d, store.DeployGone)
	}
	return true, p.store.NoteDeploy(ctx, d.Deploy)
}

var answerTexts = map[github.Answer]string{
	github.Approve: "holdgate holds nothing back in this deploy, or it has been approved.",
	github.Reject:  "The pull request was closed without being merged, while this deploy was held.",
}

func (p *pass) answerDeploys(ctx context.Context) error {
	var errs []error
	for _, d := range p.deploys {
		if d.answer == github.Note {
			continue
		}
		switch accepted, err := p.repo.AnswerDeployment(ctx, d.Run, d.Environment, d.answer, answerTexts[d.answer]); {
		case accepted:
			errs = append(errs, p.endDeploy(ctx, d, string(d.answer)))
		case err != nil && !github.IsFinal(err):
			errs = append(errs, err)
		case err != nil && d.Requested:
			p.log.WarnContext(ctx, "deploy left waiting: check that the App has the permission Deployments: write", "repo", p.repo.Name, "error", err)
		default:
			errs = append(errs, p.endDeploy(ctx, d, store.DeployGone))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) endDeploy(ctx context.Context, d waitingDeploy, outcome string) error {
	return p.store.EndDeploy(ctx, d.Deploy, store.Entry{
		RepoID: p.repo.ID, RepoName: p.repo.Name, Subject: d.subject, Head: p.head, Target: d.Environment,
		Action: "deploy", Outcome: outcome, Reason: fmt.Sprint("workflow run ", d.Run),
	})
}
