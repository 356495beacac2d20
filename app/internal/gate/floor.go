package gate

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Side is one of the policies that must release a crossing: the repository's, or the operator's floor.
type Side struct {
	*policy.Policy
	IsFloor bool
}

// Sides returns the policies that have a say: one or two, all in the same mode. floor may be nil.
func Sides(own, floor *policy.Policy) (sides []Side) {
	ownCounts, floorCounts := policy.InForce(own, floor)
	if ownCounts {
		sides = append(sides, Side{Policy: own})
	}
	if floorCounts {
		sides = append(sides, Side{Policy: floor, IsFloor: true})
	}
	return sides
}

// Observes reports whether nothing is enforced, by a repository's policy or by a floor, which may be nil.
func Observes(own, floor *policy.Policy) bool { return Sides(own, floor)[0].Mode == policy.ModeObserve }

// WithFloor returns a repository's policy with the settings that it shares with a floor, which may be nil.
func WithFloor(own, floor *policy.Policy) *policy.Policy {
	if floor == nil {
		return own
	}
	joint := *own
	// A branch's first pattern names its check, and a repository must not rename one that the operator requires.
	joint.Branches = slices.Concat(floor.Branches, own.Branches)
	if floor.Mode == policy.ModeEnforce {
		joint.CI.Cancel = own.CI.Cancel || floor.CI.Cancel
		// Beside a floor, what an observing policy would hold passes, though nobody has looked at it.
		joint.CI.ApproveForks = own.CI.ApproveForks && floor.CI.ApproveForks && own.Mode == policy.ModeEnforce
	}
	return &joint
}

// AlwaysHolds reports whether the side has every deploy to an environment wait.
func (s Side) AlwaysHolds(environment string) bool {
	return slices.ContainsFunc(s.Deploy.Always, func(name string) bool { return strings.EqualFold(name, environment) })
}

func (s Side) holds(f detectors.Finding) bool {
	if s.IsFloor {
		return f.Hold && (f.HeldBy == detectors.ByFloor || f.HeldBy == detectors.ByBoth)
	}
	return f.Hold && f.HeldBy != detectors.ByFloor
}

func (s Side) lists(role Role) bool {
	if s.IsFloor {
		return role.ListedByFloor
	}
	return role.Listed || role.StandsIn
}

// holders returns the sides that hold the crossing or, if none does, all that have a say.
func (c Case) holders() []Side {
	sides := Sides(c.Policy, c.Floor)
	if c.Report == nil {
		return sides
	}
	holders := slices.DeleteFunc(slices.Clone(sides), func(s Side) bool {
		insists := c.Insistence.Insists() && (c.Insistence.Cause != AlwaysWaits || s.AlwaysHolds(c.Target))
		return !insists && !slices.ContainsFunc(c.Report.Findings, s.holds)
	})
	if len(holders) == 0 {
		return sides
	}
	return holders
}
