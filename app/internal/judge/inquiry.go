package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// An inquiry looks up what the gate needs to know about the people and acts of one case.
type inquiry struct {
	*scope
	*gate.Case
	scan func(commit string) (*detectors.Report, error)
	// pushers are known from signed events, and from the activity log once unreadLog is nil.
	pushers   []gate.Person
	unreadLog pushLog
}

// settle gives each pending act its outcome, in the order of arrival. Every pass does this before
// it decides, so nothing succeeds while a revocation is still to be looked at.
func (q *inquiry) settle(ctx context.Context) error {
	for i, act := range q.History {
		if act.Outcome != gate.Pending {
			continue
		}
		facts, err := q.facts(ctx, act)
		if err != nil {
			return err
		}
		act = q.Settle(act, facts)
		if err := q.store.Settle(ctx, q.Crossing, act); err != nil {
			return err
		}
		q.History[i] = act
		if act.Outcome != gate.Ignored {
			q.log.InfoContext(ctx, "act settled", "repo", q.repo.Name, "subject", q.Subject, "act", act.Kind,
				"method", act.Method, "actor", act.Actor.Login, "outcome", act.Outcome, "reason", act.Reason)
		}
	}
	return nil
}

// closeCase settles the acts on a closed subject, and ends its approvals even if the event that says so is lost.
func (v *view) closeCase(ctx context.Context, c gate.Case) error {
	if c.History.AwaitsRevocation() {
		// To read the rules afresh would advance the cleared tip, which may depend on this revocation.
		r, err := v.lastRules(ctx)
		if err != nil {
			return err
		}
		c.Policy, c.Floor = r.policy, r.floor
	}
	q := &inquiry{scope: v.scope, Case: &c}
	if err := q.settle(ctx); err != nil || len(c.History.Standing()) == 0 {
		return err
	}
	return v.store.AddAct(ctx, c.Crossing, gate.Act{Kind: gate.Close, Ref: fmt.Sprint("seen after ", c.History.Mark())})
}

func (q *inquiry) facts(ctx context.Context, act gate.Act) (facts gate.Facts, err error) {
	if !q.NeedsFacts(act) {
		return facts, nil
	}
	access, err := q.repo.Access(ctx, act.Actor)
	if facts.CanWrite = access >= github.Write; err != nil || !facts.CanWrite {
		return facts, err
	}
	if facts.Role, err = q.role(ctx, act); err != nil {
		return facts, err
	}
	if act.Kind == gate.Approve && !q.NamesTarget(act) {
		if facts.ShownTarget, err = q.store.ShownTarget(ctx, q.repo.ID, q.Subject); err != nil {
			return facts, err
		}
	}
	switch act.Method {
	case policy.MethodButton:
		facts.Shown, err = q.store.Shown(ctx, q.repo.ID, act.Claim)
	case policy.MethodReview:
		facts.Reviewed, err = q.digestOf(act.Claim)
	}
	return facts, err
}

// digestOf returns "" if there is no such commit.
func (q *inquiry) digestOf(commit string) (string, error) {
	if !github.IsObjectID(commit) {
		return "", nil
	}
	report, err := q.scan(commit)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return "", nil
	case err != nil:
		return "", err
	}
	return report.Digest, nil
}
