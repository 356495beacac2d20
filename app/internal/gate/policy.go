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

// undiscussed returns a policy as it applies where nobody can review or comment. If it lists neither the button nor
// the passkey, the button is offered all the same, but not to those who would then have had no way to approve.
func undiscussed(p *policy.Policy) *policy.Policy {
	narrowed := *p
	narrowed.Approval.Methods = slices.DeleteFunc(slices.Clone(p.Approval.Methods), func(method policy.Method) bool { return !isInPerson(method) })
	if len(narrowed.Approval.Methods) == 0 {
		narrowed.Approval.Methods, narrowed.Approval.Self = []policy.Method{policy.MethodButton}, policy.SelfNever
	}
	return &narrowed
}
