package gate

import (
	"github.com/holdgate/holdgate/detectors/policy"
)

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
	// Mark is the Case's at the time.
	Mark int64
}

// Facts are what had to be looked up to settle an act.
type Facts struct {
	Role
	CanWrite, IsAdmin bool
	// Shown is for a button, and zero if its check run is unknown. For a comment that rejects, it is what was shown when that was written.
	Shown Shown
	// Reviewed is for a review: the digest of its commit, or "" if there is no such commit.
	Reviewed string
	// ShownTarget is for an approval that does not name its target: that of the subject's latest verdict, or "" if it has had none.
	ShownTarget string
}

// NeedsFacts reports whether Settle would consult the facts about an act.
func (c Case) NeedsFacts(act Act) bool {
	return act.Actor.Human && (act.Verb == Revoke || act.Verb == Reject || act.Verb == Approve && c.Open && c.waits())
}

// Settle returns a pending act with its outcome. The acts that arrived before it must be settled already.
func (c Case) Settle(act Act, facts Facts) Act {
	act.Outcome, act.Target = Accepted, c.Target
	if c.Open {
		act.Digest = c.Report.Digest
	}
	if act.Verb != Approve && act.Verb != Revoke && act.Verb != Reject {
		return act
	}
	if act.Method == policy.MethodReview && c.Open && !c.waits() {
		act.Outcome = Ignored
	} else if act.Reason = c.objection(act, facts); act.Reason != "" {
		act.Outcome = Refused
	} else if act.Verb == Approve {
		act.Findings = HeldIDs(c.Report)
	} else if act.Verb == Reject {
		act.Digest = c.rejectedDigests(act, facts)[0]
	}
	return act
}
