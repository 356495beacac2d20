package judge

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A kind of crossing says how to find its commits, and what to do with its verdict.
// Scanning, approval, locking, audit and publishing are the same for all.
type kind interface {
	// locate reads the present state of a subject.
	locate(ctx context.Context, p *pass, subject gate.Subject, history gate.History) (gate.Crossing, error)
	// checkName names the check run that shows the verdict.
	checkName(crossing gate.Crossing, rules *policy.Policy) string
	// ask says how an open case is to be judged. It may add to the case what other crossings have settled.
	ask(ctx context.Context, p *pass, c *gate.Case, r rules) (question, error)
	// conclude gives a verdict its effect, before it is published.
	conclude(ctx context.Context, p *pass, v *verdict) error
	// end is called for a crossing that is found closed.
	end(ctx context.Context, p *pass, crossing gate.Crossing) error
}

// A question is what a kind of crossing asks about one commit.
type question struct {
	against comparison
	// authors decide whether the profile is strict. They, pushers and those in pushLog are limited in how they may approve.
	authors, pushers []gate.Person
	pushLog          pushLog
	// governsRuns is true if the verdict also decides on the commit's workflow runs and deploys.
	governsRuns bool
	// notes are Markdown for the check.
	notes []string
}

// A pushLog reads from GitHub who has pushed, which covers for lost events. It may be nil.
type pushLog func(context.Context) ([]gate.Person, error)

func kindOf(subject gate.Subject) (kind, error) {
	switch subject.Kind() {
	case gate.PullKind:
		return pullRequest{}, nil
	case gate.PushKind:
		return push{}, nil
	case gate.GroupKind:
		return mergeGroup{}, nil
	case gate.DeployKind:
		return deploy{}, nil
	}
	return nil, fmt.Errorf("subject %q is of an unknown kind", subject)
}
