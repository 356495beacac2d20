package gate

import (
	"slices"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Case is a crossing with all that bears on it. If the crossing is not open, Report is nil, and so is Policy
// unless there is a revocation to settle.
type Case struct {
	Crossing
	Policy *policy.Policy
	// Floor is the operator's policy, or nil. It must release what it holds, as Policy must.
	Floor   *policy.Policy
	Report  *detectors.Report
	History History
	// Insists is why the crossing needs approval even if nothing in it holds, if it does.
	Insists string
	// AlwaysOnly is true if Insists rests on `deploy.always` alone, and so binds only a policy that lists Target there.
	AlwaysOnly bool
	// Covered is true if all that holds has been approved elsewhere.
	Covered bool
}

// A Role is how a person stands to a crossing.
type Role struct {
	// Listed is true if the policy's `by` is empty, or names the person or one of their teams.
	Listed bool
	// ListedByFloor is the same for the floor.
	ListedByFloor bool
	// Pushed is true if they pushed to the crossing's branch.
	Pushed bool
	// StandsIn is true for an admin, if only the policy is changed and too few people could approve that.
	// Their approval suffices, listed or not, so that a policy cannot lock a repository for good. It does not suffice for the floor.
	StandsIn bool
}

// Shown is what a check run showed, and so what its button is for.
type Shown struct {
	State          State
	Target, Digest string
	// Mark is the History's at the time.
	Mark int64
}

// Facts are what had to be looked up to settle an act.
type Facts struct {
	Role
	CanWrite bool
	// Shown is for a button, and zero if its check run is unknown.
	Shown Shown
	// Reviewed is for a review: the digest of its commit, or "" if there is no such commit.
	Reviewed string
}

// NeedsFacts reports whether Settle would consult the facts about an act.
func (c Case) NeedsFacts(act Act) bool {
	return act.Actor.Human && (act.Kind == Revoke || act.Kind == Approve && c.Open && c.waits())
}

// waits reports whether the crossing needs approvals at all.
func (c Case) waits() bool {
	return c.holds() && !Observes(c.Policy, c.Floor)
}

func (c Case) holds() bool { return c.Report.Verdict != detectors.Pass || c.Insists != "" }

// PolicyOnly reports whether the policy file is changed, and the repository's policy holds nothing else.
func (c Case) PolicyOnly() bool {
	const brokenPolicy = "holdgate/broken-policy" // names the file, but holds every change
	held := slices.DeleteFunc(c.Report.Held(), func(f detectors.Finding) bool { return f.HeldBy == detectors.ByFloor })
	return !slices.ContainsFunc(held, func(f detectors.Finding) bool { return f.Path != policy.Path }) &&
		slices.ContainsFunc(held, func(f detectors.Finding) bool { return f.Rule != brokenPolicy })
}

// Needed returns how many people must approve for the repository's policy.
func (c Case) Needed() int { return max(c.Policy.Approval.Count, 1) }

// ShutsOut reports whether a person is the author, and the policy leaves the author no way to approve.
func (c Case) ShutsOut(person Person) bool {
	rules := c.Policy.Approval
	return person.Is(c.Author) && (rules.Self == policy.SelfNever || !slices.Contains(rules.Methods, policy.MethodButton))
}

// Settle returns a pending act with its outcome. The acts that arrived before it must be settled already.
func (c Case) Settle(act Act, facts Facts) Act {
	act.Outcome, act.Target = Accepted, c.Target
	if c.Open {
		act.Digest = c.Report.Digest
	}
	if act.Kind != Approve && act.Kind != Revoke {
		return act
	}
	if act.Method == policy.MethodReview && c.Open && !c.waits() {
		act.Outcome = Ignored
	} else if act.Reason = c.objection(act, facts); act.Reason != "" {
		act.Outcome = Refused
	} else if act.Kind == Approve {
		act.Findings = HeldIDs(c.Report)
	}
	return act
}

const notListed = "the policy does not list them as an approver"

// objection returns why an approval or a revocation does not count, or "". A revocation counts on a closed pull
// request too: a merge can overtake it, and what stood approved at a merge goes on to release deploys.
func (c Case) objection(act Act, facts Facts) string {
	switch closed := !c.Open && act.Kind == Approve; {
	case closed && c.Subject.Kind() == PullKind:
		return "the pull request is closed"
	case closed:
		return "the case is closed: its branch or merge group is gone"
	case !act.Actor.Human:
		return "only a person can approve or revoke, not a bot or an App"
	case act.Kind == Approve && !c.waits():
		return "nothing is held"
	case !facts.CanWrite:
		return "they do not have write access to this repository"
	case !slices.ContainsFunc(c.holders(), func(s Side) bool { return s.lists(facts.Role) }):
		return notListed
	case act.Kind == Revoke:
		return ""
	}
	if reason := c.policyObjection(act, facts.Role); reason != "" {
		return reason
	}
	if reason := c.claimObjection(act, facts); reason != "" {
		return reason
	}
	// A button has no time of its own, so it counts as pressed when its check run appeared.
	earlier := slices.DeleteFunc(slices.Clone(c.History), func(other Act) bool { return other.Seq >= act.Seq })
	if act.Method == policy.MethodButton {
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

func (c Case) sideObjection(side Side, approval Act, role Role) string {
	name := "the policy"
	if side.IsFloor {
		name = "the operator's floor"
	}
	self := role.Pushed || approval.Actor.Is(c.Author)
	switch {
	case !side.lists(role):
		return notListed
	case !slices.Contains(side.Approval.Methods, approval.Method):
		return name + " does not accept approval by " + string(approval.Method)
	case !self || !side.barsSelf(approval):
		return ""
	case side.Approval.Self == policy.SelfNever:
		return name + " does not let the author, or anyone who pushed to the branch, approve"
	}
	return "the author, and anyone who pushed to the branch, can approve only with the Approve button"
}

// BarsSelf reports whether any side closes an act to the author and pushers.
func (c Case) BarsSelf(act Act) bool {
	return slices.ContainsFunc(c.holders(), func(s Side) bool { return s.barsSelf(act) })
}

// barsSelf spares the button: an agent that works with a person's token can review and comment, but cannot press it.
func (s Side) barsSelf(act Act) bool {
	return act.Kind == Approve && (act.Method != policy.MethodButton || s.Approval.Self == policy.SelfNever)
}

// claimObjection holds an approval to what the approver was looking at.
func (c Case) claimObjection(approval Act, facts Facts) string {
	const otherBase = "it was for another base branch"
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
