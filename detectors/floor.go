package detectors

import (
	"context"
	"reflect"
	"slices"

	"github.com/holdgate/holdgate/detectors/policy"
)

// findUnderFloor judges the change afresh under its floor, so that nothing in the repository's
// policy bears on what the floor holds. own are the findings under that policy.
func findUnderFloor(ctx context.Context, change Change, own []Finding) ([]Finding, error) {
	if change.PolicyError == nil && holdAlike(change.Policy, change.Floor) {
		return own, nil
	}
	change.Policy, change.PolicyError = change.Floor, nil
	return find(ctx, change)
}

// holdAlike reports whether two policies differ only in what a scan does not read, so that one scan does for both.
func holdAlike(a, b *policy.Policy) bool {
	other := *b
	other.Mode, other.StrictFor, other.Approval, other.Branches = a.Mode, a.StrictFor, a.Approval, a.Branches
	other.Comment, other.CI, other.Deploy, other.Inherited.Mode = a.Comment, a.CI, a.Deploy, a.Inherited.Mode
	if !a.Strict() {
		other.Inherited.Strict = a.Inherited.Strict
	}
	return reflect.DeepEqual(*a, other)
}

// joinFloor adds the floor's holds to the policy's findings, and says of each who holds it.
func joinFloor(change Change, own, floor []Finding) []Finding {
	policyCounts, floorCounts := policy.InForce(change.Policy, change.Floor)
	floorHolds := slices.DeleteFunc(slices.Clone(floor), func(f Finding) bool { return !f.Hold })
	// Of two findings with one key the report keeps the first, which must be that of whoever holds it.
	joint := slices.Concat(own, floorHolds)
	var routine map[findingKey]*Bump
	if floorCounts {
		joint, routine = slices.Concat(floorHolds, own), routineBumps(floor)
	}
	ofPolicy, ofFloor := holdsByKey(own), holdsByKey(floor)
	for i := range joint {
		f := &joint[i]
		underPolicy, byPolicy := ofPolicy[f.key()]
		_, byFloor := ofFloor[f.key()]
		// A hold names only those who have a say. A notice names whoever would hold it.
		if f.Hold = byPolicy && policyCounts || byFloor && floorCounts; f.Hold {
			byPolicy, byFloor = byPolicy && policyCounts, byFloor && floorCounts
		}
		switch {
		case byPolicy && byFloor:
			f.HeldBy, f.Bump = ByBoth, laterRoutine(f.Bump, underPolicy.Bump)
		case byPolicy:
			f.HeldBy = ByPolicy
		case byFloor:
			f.HeldBy = ByFloor
		}
		// A notice must show that it came of age under the floor, or an earlier approval would not outlast that.
		if bump := routine[f.key()]; bump != nil && !f.Hold && f.Bump != nil && f.Bump.RoutineAt.IsZero() {
			f.Bump = bump
		}
	}
	return joint
}

// routineBumps returns the bumps that are notices because their release is old enough.
func routineBumps(findings []Finding) map[findingKey]*Bump {
	routine := map[findingKey]*Bump{}
	for _, f := range findings {
		if !f.Hold && f.Bump != nil && !f.Bump.RoutineAt.IsZero() {
			routine[f.key()] = f.Bump
		}
	}
	return routine
}

func holdsByKey(findings []Finding) map[findingKey]Finding {
	holds := map[findingKey]Finding{}
	for _, f := range findings {
		if f.Hold {
			holds[f.key()] = f
		}
	}
	return holds
}

// laterRoutine returns, of two policies' views of one bump, that which holds it for longer.
func laterRoutine(a, b *Bump) *Bump {
	if a == nil || b == nil || a.RoutineAt.IsZero() || !b.RoutineAt.IsZero() && a.RoutineAt.After(b.RoutineAt) {
		return a
	}
	return b
}
