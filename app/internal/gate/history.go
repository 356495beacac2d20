package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/holdgate/holdgate/detectors/policy"
)

// An Act is something done to a subject that gives or ends approvals.
type Act struct {
	// Seq rises in the order of arrival, which need not be the order in which acts were made.
	Seq    int64
	Verb   Verb
	Method policy.Method // empty unless a person made the act by one of the policy's methods
	// Ref identifies the review, comment, check run or event that carried the act.
	Ref string
	// Claim is what an approval says it is for: a comment's digest, a review's commit, or a button's check run.
	// A closing's is Unmerged, or empty.
	Claim string
	// Base is the branch that the subject named at the time, where the event tells.
	Base  string
	Actor Person
	// Note is the reason that was given for a rejection. It has been through detectors.Printable.
	Note string
	// At is by GitHub's clock. A button's event has none, so it is zero for Approve, and worked out for Reject.
	At time.Time

	// The rest is set when the act is settled.
	Outcome Outcome
	Reason  string // for a refusal
	// Target and Digest are the crossing's at that moment.
	Target, Digest string
	// Findings lists the ids of what an accepted approval covers.
	Findings []string
}

// Unmerged is the Claim of a closing that is known not to be a merge.
const Unmerged = "unmerged"

// A Verb says what an act does.
type Verb string

// The kinds of act.
const (
	Approve Verb = "approve"
	Revoke  Verb = "revoke"
	Reject  Verb = "reject"
	Dismiss Verb = "dismiss" // of the review with the same Ref
	Close   Verb = "close"
	Reopen  Verb = "reopen"
	// Retarget is a change of base or stack. It is kept for its time alone, and so is Ignored from the start.
	Retarget Verb = "retarget"
)

// Outcome says what came of an act.
type Outcome string

// The outcomes.
const (
	Pending  Outcome = ""
	Accepted Outcome = "accepted"
	Refused  Outcome = "refused"
	Ignored  Outcome = "ignored" // a Retarget, or an ordinary review that was given while nothing waited for one
)

// A History is every act on one subject, in the order of arrival.
type History []Act

// InForce returns the accepted approvals that nothing has ended, whatever their target and digest.
func (h History) InForce() []Act {
	var inForce []Act
	for _, act := range h {
		if act.Verb == Approve && act.Outcome == Accepted && h.endedBy(act) == "" {
			inForce = append(inForce, act)
		}
	}
	return inForce
}

// Live returns the approvals that stand, or are yet to be settled.
func (h History) Live() []Act {
	unsettled := slices.DeleteFunc(slices.Clone(h), func(act Act) bool { return act.Verb != Approve || act.Outcome != Pending })
	return append(h.InForce(), unsettled...)
}

// HasApprovalFor reports whether an approval since the last closing is for a target, or is yet to be settled.
func (h History) HasApprovalFor(target string) bool {
	for _, act := range slices.Backward(h) {
		if act.Verb == Close || act.Verb == Approve && (act.Target == target || act.Outcome == Pending) {
			return act.Verb == Approve
		}
	}
	return false
}

// Mark returns the Seq of the last act that mattered, or 0.
func (h History) Mark() int64 {
	for _, act := range slices.Backward(h) {
		if act.Outcome != Ignored {
			return act.Seq
		}
	}
	return 0
}

// WithdrawnSince reports whether an act that arrived after a Mark may have ended an approval given by then.
// A closing that may be a merge does not count, since what stood at a merge is what the merge brought in.
func (h History) WithdrawnSince(mark int64) bool {
	return slices.ContainsFunc(h, func(act Act) bool {
		return act.Seq > mark && act.Outcome != Refused && (act.Verb == Revoke || act.Verb == Reject || act.Verb == Dismiss || act.Verb == Reopen || act.Verb == Close && act.Claim == Unmerged)
	})
}

// AwaitsRevocation reports whether a revocation or a rejection is yet to be settled.
func (h History) AwaitsRevocation() bool {
	return slices.ContainsFunc(h, func(act Act) bool { return (act.Verb == Revoke || act.Verb == Reject) && act.Outcome == Pending })
}

// StandsSince reports whether an approval given by a Mark still stands. None does after a closing,
// or once a branch's approvals have passed to its pull request.
func (h History) StandsSince(mark int64) bool {
	return slices.ContainsFunc(h.InForce(), func(approval Act) bool { return approval.Seq <= mark })
}

// endedBy returns the kind of the act that ends an approval, or "". Deliveries come in any order,
// so an approval must both have been made and have arrived after a withdrawal to outlive it.
func (h History) endedBy(approval Act) Verb {
	closed := false
	for _, act := range h {
		arrivedFirst := approval.Seq < act.Seq
		var ends bool
		switch act.Verb {
		case Dismiss:
			ends = approval.Method == policy.MethodReview && approval.Ref == act.Ref
		case Revoke:
			ends = act.Outcome == Accepted && (arrivedFirst || madeBefore(approval, act))
		case Close:
			ends, closed = arrivedFirst || madeBefore(approval, act), true
		case Reopen:
			// A reopening also stands in for a closing that never arrived. One that did arrive may be an
			// earlier one, which only the approval's time can rule out.
			ends, closed = arrivedFirst && (!closed || approval.At.IsZero()) || madeBefore(approval, act), false
		}
		if ends {
			return act.Verb
		}
	}
	return ""
}

// madeBefore reports whether GitHub says that a came first. Its times are whole seconds, but comment ids rise.
func madeBefore(a, b Act) bool {
	if a.At.IsZero() || b.At.IsZero() {
		return false
	}
	if a.At.Equal(b.At) && a.Method == policy.MethodComment && b.Method == policy.MethodComment {
		return cmp.Or(cmp.Compare(len(a.Ref), len(b.Ref)), cmp.Compare(a.Ref, b.Ref)) < 0
	}
	return a.At.Before(b.At)
}
