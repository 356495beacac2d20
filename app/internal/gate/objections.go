package gate

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/policy"
)

const notListed = "the policy does not list them as an approver"

// objection returns why an approval, a revocation or a rejection does not count, or "". The last two count on a closed pull
// request too: a merge can overtake it, and what stood approved at a merge goes on to release deploys.
func (c Case) objection(act Act, facts Facts) string {
	switch closed := !c.Open && act.Verb == Approve; {
	case closed && c.Subject.Kind() == PullKind:
		return "the pull request is closed"
	case closed:
		return "the case is closed: its branch or merge group is gone"
	case !act.Actor.Human:
		return "only a person can approve, revoke or reject, not a bot or an App"
	case act.Verb == Approve && !c.waits():
		return "nothing is held"
	case !facts.CanWrite:
		return "they do not have write access to this repository"
	case !slices.ContainsFunc(c.holders(), func(s Side) bool { return s.lists(facts.Role) }):
		return notListed
	case act.Verb == Revoke:
		return ""
	case act.Verb == Reject:
		return c.rejectionObjection(act, facts)
	case slices.ContainsFunc(c.keeping(), func(r Rejection) bool { return act.Actor.Is(r.Actor) && predates(act, facts, r) }):
		return "it dates from before their rejection; approve again from the newest check"
	}
	if reason := c.policyObjection(act, facts.Role); reason != "" {
		return reason
	}
	if reason := c.claimObjection(act, facts); reason != "" {
		return reason
	}
	// A button has no time of its own, so it counts as pressed when its check run appeared.
	earlier := slices.DeleteFunc(slices.Clone(c.History), func(other Act) bool { return other.Seq >= act.Seq })
	if isInPerson(act.Method) {
		act.Seq = facts.Shown.Mark
	}
	switch earlier.endedBy(act) {
	case "":
		return ""
	case Dismiss:
		return "the review was dismissed"
	case Revoke:
		return "it dates from before approvals were revoked; approve again from the newest check"
	}
	if c.Subject.Kind() != PullKind {
		return "it dates from before the branch was released or deleted; approve again from the newest check"
	}
	return "it dates from before the pull request was closed and reopened; approve again from the newest check"
}

// policyObjection holds for as long as an approval is to count, since policy and pushers change.
func (c Case) policyObjection(approval Act, role Role) string {
	return c.everySideObjects(func(s Side) string { return c.sideObjection(s, approval, role) })
}

// everySideObjects returns "" if an act is good for any side that holds, and else the most telling objection.
func (c Case) everySideObjects(objection func(Side) string) (reason string) {
	for _, side := range c.holders() {
		switch next := objection(side); {
		case next == "":
			return ""
		case reason == "" || reason == notListed:
			reason = next
		}
	}
	return reason
}

func (c Case) sideObjection(side Side, approval Act, role Role) string {
	name := "the policy"
	if side.IsFloor {
		name = "the operator's floor"
	}
	self := c.IsOwn(approval.Actor, role)
	switch {
	case !side.lists(role):
		return notListed
	case !slices.Contains(side.Approval.Methods, approval.Method):
		return name + " does not accept approval by " + string(approval.Method)
	case self && c.isRejectedByOthers(approval.Actor):
		return "after a rejection the author, and anyone who pushed to the branch, cannot approve"
	case !self || !side.barsSelf(approval):
		return ""
	case side.Approval.Self == policy.SelfNever:
		return name + " does not let the author, or anyone who pushed to the branch, approve"
	case slices.Contains(side.Approval.Methods, policy.MethodPasskey):
		return "the author, and anyone who pushed to the branch, cannot approve by review or comment"
	}
	return "the author, and anyone who pushed to the branch, can approve only with the Approve button"
}

// barsSelf spares the button and the passkey: an agent that works with a person's token can only review and comment.
func (s Side) barsSelf(act Act) bool {
	return act.Verb == Approve && (!isInPerson(act.Method) || s.Approval.Self == policy.SelfNever)
}

// SelfMethods returns the ways to approve that some rules leave the author and pushers.
func SelfMethods(rules policy.Approval) []policy.Method {
	return slices.DeleteFunc(slices.Clone(rules.Methods), func(m policy.Method) bool { return rules.Self == policy.SelfNever || !isInPerson(m) })
}

// LetsSelf reports whether there is any.
func LetsSelf(rules policy.Approval) bool {
	return len(SelfMethods(rules)) > 0
}

// claimObjection holds an approval to what the approver was looking at.
func (c Case) claimObjection(approval Act, facts Facts) string {
	const otherBase = "it was for another base branch"
	if !c.NamesTarget(approval) && c.predatesTarget(approval, facts) {
		return "it dates from before the base branch was changed; read the newest check and approve again"
	}
	switch digest := c.Report.Digest; approval.Method {
	case policy.MethodButton:
		switch shown := facts.Shown; {
		case shown.State != Held:
			return "the button is not one that this server offered; use the newest check"
		case shown.Target != c.Target:
			return otherBase
		case shown.Digest != digest:
			return "the button is stale: the held changes differ from those its check showed"
		}
	case policy.MethodPasskey:
		if facts.Shown.Target != c.Target {
			return otherBase
		} else if facts.Shown.Digest != digest {
			return "the passkey was used for other changes than those held now"
		}
	case policy.MethodReview:
		switch {
		case approval.Base != "" && approval.Base != c.Base:
			return otherBase
		case facts.Reviewed != digest:
			return "the review is stale: the held changes differ from those of the commit it was for"
		}
	default:
		switch {
		case approval.Claim == "":
			return "the command needs the whole digest that this check shows, and nothing after it"
		case approval.Claim != digest:
			return "the digest is stale or mistyped: it is not that of the changes held now"
		}
	}
	return ""
}

// NamesTarget reports whether an approval says which target it is for. A comment never does, nor does a review in a stack.
func (c Case) NamesTarget(approval Act) bool {
	return isInPerson(approval.Method) || approval.Base == c.Target
}

// predatesTarget reports whether an approval was made before a verdict on the present target could be read.
func (c Case) predatesTarget(approval Act, facts Facts) bool {
	return facts.ShownTarget != "" && facts.ShownTarget != c.Target ||
		slices.ContainsFunc(c.History, func(act Act) bool { return act.Verb == Retarget && madeBefore(approval, act) })
}
