package detectors

import (
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/policy"
)

var listedRule = surface.Rule{
	ID: "holdgate/listed", Tool: "holdgate", When: surface.Merge,
	Doc: "The policy holds further paths under `hold`, and every path under the strict profile.",
}

var brokenPolicyRule = surface.Rule{
	ID: "holdgate/broken-policy", Tool: "holdgate", When: surface.Merge,
	Doc: "While the policy in force does not parse, nobody knows what it would hold, so every change holds.",
}

// judgeByPolicy holds the paths that the policy lists, whatever is in them.
func (c *comparison) judgeByPolicy() {
	for _, delta := range c.deltas {
		verb := "changes"
		if !delta.Old.Exists() {
			verb = "is added"
		} else if !delta.New.Exists() {
			verb = "is removed"
		}
		isListed, isInherited := c.policy.Holds(delta.Path), c.policy.InheritsHold(delta.Path)
		if !isListed && !c.policy.Strict() {
			continue
		}
		cause := listedCauses[[2]bool{isListed, isInherited}]
		f := fileFinding(listedRule, delta, "the file "+verb+", and "+cause)
		f.FromDefaults = isInherited
		c.add(f)
	}
}

// listedCauses is by whether `hold` lists the path, and whether the setting is inherited.
var listedCauses = map[[2]bool]string{
	{true, false}:  "the policy lists its path under hold",
	{true, true}:   "the operator's defaults list its path under hold",
	{false, false}: "the strict profile holds every path",
	{false, true}:  "the strict profile of the operator's defaults holds every path",
}

// policyFaults returns a note for the reviewer if the new policy would be broken.
func (c *comparison) policyFaults(delta files.Delta) []string {
	if !delta.New.IsFile() {
		return nil
	}
	data, err := c.head.Read(delta.Path, delta.New, int64(limit.SurfaceSize.Max))
	if err == nil {
		err = limit.Await(c.session.Budget, len(data), func() error {
			_, err := policy.Parse(data)
			return err
		})
	}
	if err != nil {
		return []string{"the new policy is broken (" + err.Error() + ")"}
	}
	return nil
}

// holdBrokenPolicy holds the change if err is set. It binds the hold to the whole tree, as the
// policy might have held any of it.
func (s *scan) holdBrokenPolicy(err error) {
	if err == nil {
		return
	}
	f := newFinding(brokenPolicyRule, policy.Path, "the policy in force is broken, so every change holds until it is mended", s.head.Root)
	f.Evidence = err.Error()
	s.findings = append(s.findings, f)
}
