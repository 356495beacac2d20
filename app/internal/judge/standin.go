package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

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
