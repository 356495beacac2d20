package judge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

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

// standsIn reports whether a person may release the case in place of approvers who do not exist.
func (q *inquiry) standsIn(ctx context.Context, person gate.Person) (bool, error) {
	if !q.Open || !q.PolicyOnly() {
		return false, nil
	}
	if access, err := q.repo.Access(ctx, person); err != nil || access != github.Admin {
		return false, err
	}
	writers, err := q.writers(ctx)
	if errors.Is(err, github.ErrNotFound) {
		return false, nil // a list that is withheld is not an empty one
	} else if err != nil {
		return false, err
	}
	missing := q.Needed()
	for _, writer := range writers {
		if !writer.Human || q.ShutsOut(writer) {
			continue
		}
		if listed, err := q.listed(ctx, q.Policy, writer); err != nil {
			return false, err
		} else if listed {
			missing--
		}
		if missing == 0 {
			return false, nil
		}
	}
	return true, nil
}

// writers returns people with write access, once each, among whom are all that the policy lists.
func (q *inquiry) writers(ctx context.Context) ([]gate.Person, error) {
	by := q.Policy.Approval.By
	if len(by) == 0 || slices.ContainsFunc(by, func(a policy.Approver) bool { return a.Team != "" }) {
		return q.repo.Writers(ctx)
	}
	var writers []gate.Person
	for _, approver := range by {
		person := gate.Person{Login: approver.Account, Human: true}
		access, err := q.repo.Access(ctx, person)
		if err != nil {
			return nil, err
		}
		if access >= github.Write && !slices.ContainsFunc(writers, person.Is) {
			writers = append(writers, person)
		}
	}
	return writers, nil
}
