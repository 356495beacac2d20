package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// An inquiry looks up what the gate needs to know about the people and acts of one case.
type inquiry struct {
	*pass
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
func (p *pass) closeCase(ctx context.Context, c gate.Case) error {
	if c.History.AwaitsRevocation() {
		// To read the rules afresh would advance the cleared tip, which may depend on this revocation.
		last, err := p.lastValidPolicy(ctx)
		if err != nil {
			return err
		}
		r := p.withFloor(rules{policy: last})
		c.Policy, c.Floor = r.policy, r.floor
	}
	q := &inquiry{pass: p, Case: &c}
	if err := q.settle(ctx); err != nil || len(c.History.Standing()) == 0 {
		return err
	}
	return p.store.AddAct(ctx, c.Crossing, gate.Act{Kind: gate.Close, Ref: fmt.Sprint("seen after ", c.History.Mark())})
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

// approverRoles looks again at those whose approvals may count: one may since have turned out to be a pusher.
func (q *inquiry) approverRoles(ctx context.Context) (map[int64]gate.Role, error) {
	roles := map[int64]gate.Role{}
	for _, approval := range q.Candidates() {
		role, err := q.role(ctx, approval)
		if err != nil {
			return nil, err
		}
		role.Pushed = role.Pushed || roles[approval.Actor.ID].Pushed
		roles[approval.Actor.ID] = role
	}
	return roles, nil
}

// role reads the activity log only for an act that a pusher may not make.
func (q *inquiry) role(ctx context.Context, act gate.Act) (role gate.Role, err error) {
	if role.Listed, err = q.listed(ctx, q.Policy, act.Actor); err != nil {
		return role, err
	}
	if q.Floor != nil {
		if role.ListedByFloor, err = q.listed(ctx, q.Floor, act.Actor); err != nil {
			return role, err
		}
	}
	if !role.Listed || q.Needed() > 1 {
		role.StandsIn, err = q.standsIn(ctx, act.Actor)
	}
	if err != nil || !q.BarsSelf(act) {
		return role, err
	}
	if q.unreadLog != nil {
		logged, err := q.unreadLog(ctx)
		if err != nil {
			return role, err
		}
		q.pushers, q.unreadLog = slices.Concat(q.pushers, logged), nil
	}
	role.Pushed = slices.ContainsFunc(q.pushers, act.Actor.Is)
	return role, nil
}

func (q *inquiry) listed(ctx context.Context, in *policy.Policy, person gate.Person) (bool, error) {
	by := in.Approval.By
	named := func(a policy.Approver) bool { return a.Team == "" && strings.EqualFold(a.Account, person.Login) }
	if len(by) == 0 || slices.ContainsFunc(by, named) {
		return true, nil
	}
	for _, approver := range by {
		if approver.Team == "" {
			continue
		}
		if member, err := q.repo.InTeam(ctx, approver.Account, approver.Team, person.Login); member || err != nil {
			return member, err
		}
	}
	return false, nil
}
