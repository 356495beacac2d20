package gate

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/policy"
)

// IsProtected reports whether a branch is a place of trust: the default one, or one that the policy lists.
func IsProtected(branch, defaultBranch string, p *policy.Policy) bool {
	_, listed := p.Protects(branch)
	return listed || branch == defaultBranch
}

// PushCheck names the check that governs a branch's CI and deploys where no pull request does.
const PushCheck = "holdgate: push"

// CheckName names the check that guards a target branch. A check run belongs to a commit and
// outlives a change of base, so a pass against one branch must not bear the name that another requires.
func CheckName(target, defaultBranch string, p *policy.Policy) string {
	if target == defaultBranch {
		return "holdgate"
	}
	if pattern, ok := p.Protects(target); ok {
		target = pattern
	}
	return "holdgate (" + target + ")"
}

// ButtonOnly returns a policy as it applies where nobody can review or comment. The button is
// offered even if the policy leaves it out, but not to those who would then have had no way to approve.
func ButtonOnly(p *policy.Policy) *policy.Policy {
	narrowed := *p
	if !slices.Contains(p.Approval.Methods, policy.MethodButton) {
		narrowed.Approval.Self = policy.SelfNever
	}
	narrowed.Approval.Methods = []policy.Method{policy.MethodButton}
	return &narrowed
}
