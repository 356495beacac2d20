package gate

import "slices"

// State is where a crossing stands.
type State string

// The states.
const (
	Passed   State = "passed"   // nothing holds
	Released State = "released" // something holds, and enough people have approved it
	Observed State = "observed" // something would hold, but the policy only reports
	Held     State = "held"
	Failed   State = "failed" // the crossing could not be judged
)

// Clears reports whether the content may cross.
func (s State) Clears() bool { return s == Passed || s == Released || s == Observed }

// Strictness ranks states, for a check that must speak for several crossings.
func (s State) Strictness() int {
	return slices.Index([]State{Passed, Released, Observed, Held, Failed}, s)
}

// A Decision is the verdict on a Case, with its grounds.
type Decision struct {
	State State
	// Approvals are those that count for any side, one for each person.
	Approvals []Act
	// Needs has an entry for each side that holds something.
	Needs []Need
	// ByStandIn says that one of them is from an admin who stands in for missing approvers.
	ByStandIn bool
	// BySelf says that one of them is from the author or a pusher.
	BySelf bool
	// RejectedBy keep the case held. RejectedEarlierBy are of what its pull request had before.
	RejectedBy, RejectedEarlierBy []Rejection
	// Refusals are the latest attempts on these held changes that do not count, oldest first.
	Refusals []Act
	// ApprovedBefore lists the ids of findings in the latest approval in force of another digest.
	ApprovedBefore []string
}

// A Need is what one side asks for, and how much of that it has.
type Need struct {
	Side
	// Approvals are those that count for this side, one for each person.
	Approvals []Act
	Met       bool
}

// Candidates returns the approvals in force for the present target and digest. Decide needs the roles of their actors.
func (c Case) Candidates() []Act {
	return slices.DeleteFunc(c.History.InForce(), func(a Act) bool { return !c.concerns(a) })
}

func (c Case) concerns(act Act) bool { return act.Target == c.Target && c.sameChanges(act) }

// Decide gives the verdict on an open crossing whose acts are all settled. roles is by person id.
func (c Case) Decide(roles map[int64]Role) Decision {
	const shownRefusals = 5
	d := Decision{RejectedBy: c.keeping(), RejectedEarlierBy: c.earlier()}
	void := map[int64]string{} // reasons, by Seq
	for _, approval := range c.History.InForce() {
		reason := c.policyObjection(approval, roles[approval.Actor.ID])
		switch {
		case approval.Target != c.Target:
		case !c.sameChanges(approval):
			d.ApprovedBefore = approval.Findings
		case reason != "":
			void[approval.Seq] = reason
		default:
			d.Approvals, d.BySelf = addApproval(d.Approvals, approval), d.BySelf || c.IsOwn(approval.Actor, roles[approval.Actor.ID])
		}
	}
	for _, side := range c.holders() {
		need, standsIn := Need{Side: side}, false
		for _, approval := range c.Candidates() {
			if role := roles[approval.Actor.ID]; c.sideObjection(side, approval, role) == "" {
				need.Approvals = addApproval(need.Approvals, approval)
				standsIn = standsIn || role.StandsIn && !side.IsFloor
			}
		}
		need.Met = standsIn || len(need.Approvals) >= max(side.Approval.Count, 1)
		d.Needs, d.ByStandIn = append(d.Needs, need), d.ByStandIn || standsIn
	}
	for _, act := range c.History {
		if reason, ok := void[act.Seq]; ok {
			act.Outcome, act.Reason = Refused, reason
		}
		mended := slices.ContainsFunc(d.Approvals, func(a Act) bool { return a.Actor.ID == act.Actor.ID && a.Seq > act.Seq })
		if act.Outcome == Refused && c.concerns(act) && !mended {
			d.Refusals = append(d.Refusals, act)
		}
	}
	d.Refusals = d.Refusals[max(0, len(d.Refusals)-shownRefusals):]

	switch {
	case !c.holds():
		d.State = Passed
	case !c.waits():
		d.State = Observed
	case len(d.RejectedBy) > 0:
		d.State = Held
	case c.Covered || !slices.ContainsFunc(d.Needs, func(n Need) bool { return !n.Met }):
		d.State = Released
	default:
		d.State = Held
	}
	return d
}

// addApproval keeps each person's first.
func addApproval(approvals []Act, approval Act) []Act {
	if slices.ContainsFunc(approvals, func(a Act) bool { return a.Actor.ID == approval.Actor.ID }) {
		return approvals
	}
	return append(approvals, approval)
}
