package gate

import (
	"slices"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Rejection keeps one set of changes held in its repository, in every crossing, until it is lifted.
type Rejection struct {
	// Act is the accepted one that made it. Its Digest and Findings are of the changes, and Findings may be unknown.
	Act
	Subject Subject
	// ForPolicy and ForFloor say under which the person may approve, and so under which an admin must.
	ForPolicy, ForFloor bool
	// Barred are the ids of the author and the pushers of what was rejected.
	Barred []int64
}

// Keeps reports whether a report has the rejected changes, and holds no others. They are the same once a bump has come of age, or a policy allows them.
func (r Rejection) Keeps(report *detectors.Report) bool {
	return report.Verdict != detectors.Pass && report.Digest == r.Digest ||
		len(r.Findings) > 0 && holdsJust(r.Findings, report, func(detectors.Finding) bool { return true })
}

// keeping returns the rejections that keep the case held. A deploy may be held with no changes, and is then known by its commit and environment.
func (c Case) keeping() []Rejection {
	return slices.DeleteFunc(slices.Clone(c.Rejections), func(r Rejection) bool {
		rejected, own := r.Subject.Deploy(), c.Subject.Deploy()
		isSameDeploy := c.Insistence.Insists() && rejected.Head == own.Head && rejected.Environment == own.Environment
		return c.Report == nil || !r.Keeps(c.Report) && !isSameDeploy
	})
}

// earlier returns the rejections of other versions, whose makers have approved nothing here since. Those are the rejections in the same pull request,
// and any that shares a held change with the case, or a new pull request would shake them off.
func (c Case) earlier() (earlier []Rejection) {
	keeping := c.keeping()
	for _, r := range c.Rejections {
		isSame := func(other Rejection) bool { return other.Seq == r.Seq }
		isAnswer := func(a Act) bool {
			return a.Verb == Approve && a.Outcome == Accepted && a.Seq > r.Seq && a.Actor.Is(r.Actor) && !madeBefore(a, r.Act)
		}
		isShared := func(f detectors.Finding) bool { return f.Hold && slices.Contains(r.Findings, f.ID) }
		isRelated := r.Subject == c.Subject && c.Subject.PullNumber() != 0 || c.Report != nil && slices.ContainsFunc(c.Report.Findings, isShared)
		if isRelated && !slices.ContainsFunc(keeping, isSame) && !slices.ContainsFunc(earlier, isSame) && !slices.ContainsFunc(c.History, isAnswer) {
			earlier = append(earlier, r)
		}
	}
	return earlier
}

// isRejectedByOthers reports whether someone else's earlier rejection keeps a person from releasing their own work.
func (c Case) isRejectedByOthers(person Person) bool {
	return slices.ContainsFunc(c.earlier(), func(r Rejection) bool { return !r.Actor.Is(person) })
}

// rejectedDigests returns what a rejection is of. A button says so. A comment does not, and it may have come late,
// so it is of what the check showed when it was written, and of what is held now.
func (c Case) rejectedDigests(act Act, facts Facts) (digests []string) {
	if act.Method != policy.MethodButton && c.Open && c.waits() {
		digests = append(digests, c.Report.Digest)
	}
	if shown := facts.Shown; (shown.State == Held || shown.State == Released) && !slices.Contains(digests, shown.Digest) {
		digests = append(digests, shown.Digest)
	}
	return digests
}

func (c Case) rejectionObjection(act Act, facts Facts) string {
	switch {
	case len(c.rejectedDigests(act, facts)) == 0:
		return "nothing is held"
	case !slices.ContainsFunc(c.holders(), func(s Side) bool { return c.mayReject(s, act, facts.Role) }):
		return "only someone who may approve can reject, and the author and pushers may not"
	}
	return ""
}

func (c Case) mayReject(side Side, act Act, role Role) bool {
	return side.lists(role) && (LetsSelf(side.Approval) || !c.IsOwn(act.Actor, role))
}

// RejectionsBy returns those that a settled act makes. people are the author and the pushers.
func (c Case) RejectionsBy(act Act, facts Facts, people []Person) (made []Rejection) {
	if act.Verb != Reject || act.Outcome != Accepted {
		return nil
	}
	r := Rejection{Act: act, Subject: c.Subject}
	for _, side := range c.holders() {
		if c.mayReject(side, act, facts.Role) {
			r.ForPolicy, r.ForFloor = r.ForPolicy || !side.IsFloor, r.ForFloor || side.IsFloor
		}
	}
	for _, person := range append(slices.Clone(people), c.Author) {
		if person.ID != 0 && !slices.Contains(r.Barred, person.ID) {
			r.Barred = append(r.Barred, person.ID)
		}
	}
	for _, digest := range c.rejectedDigests(act, facts) {
		if r.Digest, r.Findings = digest, nil; c.Open && digest == c.Report.Digest {
			r.Findings = HeldIDs(c.Report)
		}
		made = append(made, r)
	}
	return made
}

// mayLift reports whether an approval is by someone who can end a rejection.
func (c Case) mayLift(r Rejection, approval Act, facts Facts) bool {
	isOutsider := !c.IsOwn(approval.Actor, facts.Role) && !slices.Contains(r.Barred, approval.Actor.ID)
	isPeer := facts.IsAdmin && isOutsider && (!r.ForPolicy || facts.Listed) && (!r.ForFloor || c.Floor == nil || facts.ListedByFloor)
	// Approvals from before the rejection count again, so it must take no less to lift it than any side would take to release.
	isTooWeak := slices.ContainsFunc(c.holders(), func(s Side) bool {
		return !slices.ContainsFunc(s.Approval.Methods, func(method policy.Method) bool { return strength[method] <= strength[approval.Method] })
	})
	return (approval.Actor.Is(r.Actor) || isPeer) && !isTooWeak
}

// predates reports whether an approval was made without knowledge of a rejection. A button counts as pressed when its check run appeared.
func predates(approval Act, facts Facts, r Rejection) bool {
	return approval.Seq < r.Seq || madeBefore(approval, r.Act) || isInPerson(approval.Method) && facts.Shown.Mark < r.Seq
}

// LiftedBy returns the rejections that a settled act ends.
func (c Case) LiftedBy(act Act, facts Facts) []Rejection {
	return slices.DeleteFunc(c.keeping(), func(r Rejection) bool {
		return act.Verb != Approve || act.Outcome != Accepted || !c.mayLift(r, act, facts) || predates(act, facts, r)
	})
}

// Mark returns the Seq of the last act that mattered to the case, in its own history or in a rejection elsewhere.
func (c Case) Mark() int64 {
	mark := c.History.Mark()
	for _, r := range c.keeping() {
		mark = max(mark, r.Seq)
	}
	return mark
}
