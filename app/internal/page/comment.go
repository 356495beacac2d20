package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/policy"
)

// Comment writes the comment on a pull request that is held, or has been. checkRun is GitHub's id for the run that shows the view.
// It has no line that is a command, and it changes with later commits only while the pull request is held.
func Comment(v View, checkRun int64) string {
	switch {
	case v.State == Released:
		return "**Approved.** holdgate has released this pull request. If what was held changes, it needs approval again."
	case v.State == Passed:
		return "**No longer held.** Nothing in this pull request needs approval now."
	case v.Observe:
		return "**No longer held.** The policy is in observe mode, so nothing is blocked."
	}
	link := "Review it, and see how to approve"
	if v.IsRejected() {
		link = "See who rejected it, and why"
	} else if v.accepts(policy.MethodButton) {
		link = "Review it and press Approve"
	}
	return paragraphs(
		fmt.Sprintf("**%s.** This pull request waits until a person approves what it makes trusted tools run.", state(v, sortFindings(v))),
		warning(v),
		fmt.Sprintf("[%s](%s/runs/%d)", link, strings.TrimSuffix(v.RepositoryURL, "/"), checkRun),
		mentions(v),
	)
}

// mentions notifies the approvers whom the policy or the floor names and still needs. Their parser admits nothing but logins and teams.
func mentions(v View) string {
	var named []string
	for _, need := range v.lacking() {
		for _, approver := range need.Rules.By {
			if !slices.Contains(named, approver.String()) {
				named = append(named, approver.String())
			}
		}
	}
	if named == nil {
		return ""
	}
	return "Approvers: " + strings.Join(named, ", ")
}

// ClosedComment takes the place of the comment on a pull request that is closed while it is held.
func ClosedComment(merged bool) string {
	if merged {
		return "**Merged.** This pull request was merged while holdgate's check showed a hold."
	}
	return "**Closed.** This pull request waits for nothing now. If it is reopened, holdgate judges it again."
}
