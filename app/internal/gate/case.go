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
	Rules
	Report     *detectors.Report
	History    History
	Insistence Insistence
	// Rejections are all that stand in the repository.
	Rejections []Rejection
	// Covered is true if all that holds has been approved elsewhere.
	Covered bool
}

// waits reports whether the crossing needs approvals at all.
func (c Case) waits() bool {
	return c.holds() && !Observes(c.Policy, c.Floor)
}

func (c Case) holds() bool {
	return c.Report.Verdict != detectors.Pass || c.Insistence.Insists() || len(c.keeping()) > 0
}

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
	return person.Is(c.Author) && !LetsSelf(c.Policy.Approval)
}

// IsOwn reports whether a person is the author or a pusher.
func (c Case) IsOwn(person Person, role Role) bool { return role.Pushed || person.Is(c.Author) }
