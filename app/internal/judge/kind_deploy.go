package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

// deploy holds jobs that name a gated environment, where no other crossing of their commit can release them.
type deploy struct{}

// A deployKey names what one approval of a deploy is for.
type deployKey struct {
	head string
	// attempt is "RUN.ATTEMPT" where the run itself is in question, and empty where only its commit is.
	attempt     string
	environment string
}

func (k deployKey) subject() gate.Subject {
	return gate.NewSubject(gate.DeployKind, k.head+":"+k.attempt+":"+k.environment)
}

func deployKeyOf(subject gate.Subject) (k deployKey) {
	_, key := subject.Split()
	k.head, key, _ = strings.Cut(key, ":")
	k.attempt, k.environment, _ = strings.Cut(key, ":")
	return k
}

func deployCheck(environment string) string { return "holdgate: deploy " + environment }

func (deploy) locate(_ context.Context, p *pass, subject gate.Subject, _ gate.History) (gate.Crossing, error) {
	k := deployKeyOf(subject)
	return gate.Crossing{Repo: p.repo.Repo, Subject: k.subject(), Open: true, Head: k.head, Target: k.environment}, nil
}

func (deploy) checkName(crossing gate.Crossing, _ *policy.Policy) string {
	return deployCheck(crossing.Target)
}

func (deploy) ask(ctx context.Context, p *pass, c *gate.Case, r rules) (q question, err error) {
	if q, err = p.peopleOfDeploy(ctx, c.Subject, r); err != nil {
		return q, err
	}
	if q.against, err = p.view.orphanComparison(ctx, r); err != nil {
		return q, err
	}
	if run, _, ofRun := strings.Cut(deployKeyOf(c.Subject).attempt, "."); ofRun {
		c.Insists = "This deploy needs a person's approval."
		if i := slices.IndexFunc(p.deploys, func(d waitingDeploy) bool { return d.subject == c.Subject }); i >= 0 {
			c.Insists = p.deploys[i].doubt
		}
		q.notes = []string{"An approval here is for this attempt of workflow run " + markdown.Code(run) + ", and this environment."}
		return q, nil
	}
	q.notes = []string{"An approval here is for deploys of this commit to this environment."}
	switch {
	case p.standing == gate.Held:
		c.Insists = "Another of this commit's checks holds it. Approving that one releases this deploy too."
	case p.standing.Clears():
		c.Covered = true
	default:
		c.Covered, err = p.view.approvedAlready(ctx, r.forAuthors(q.authors), q.against, c.Head)
	}
	return q, err
}

// peopleOfDeploy returns a question with the people who had a hand in the commit, or started a run that waits.
func (p *pass) peopleOfDeploy(ctx context.Context, subject gate.Subject, r rules) (q question, err error) {
	if q.authors, err = p.store.Pushers(ctx, p.repo.ID, gate.CommitSource(p.head)); err != nil {
		return q, err
	}
	for _, pull := range p.pulls.open() {
		q.authors = append(q.authors, pull.User.Person())
	}
	var sources []gate.Source
	for _, d := range p.deploys {
		if d.subject != subject {
			continue
		}
		q.pushers = append(q.pushers, d.run.Actor.Person())
		if p.isFromFork(d.run) || !p.isProtected(d.run.HeadBranch, r.policy) {
			sources = append(sources, p.sourceOf(d.run))
		}
	}
	pushers, err := p.store.Pushers(ctx, p.repo.ID, sources...)
	q.authors = append(q.authors, pushers...)
	return q, err
}

func (deploy) conclude(_ context.Context, p *pass, v *verdict) error {
	_, shown := p.latest[v.check]
	v.hidden = !shown && v.State.Clears()
	p.departed = append(p.departed, v.Subject) // the waiting deploys bring it back
	return nil
}

func (deploy) end(context.Context, *pass, gate.Crossing) error { return nil }
