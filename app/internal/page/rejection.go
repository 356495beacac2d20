package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

// maxNote is as much of a rejection's reason as is shown.
const maxNote = 500

// IsRejected reports whether a rejection keeps the change held, whatever approvals it has.
func (v View) IsRejected() bool {
	return v.waits() && slices.ContainsFunc(v.Rejections, func(r Rejection) bool { return !r.IsEarlier })
}

// rejections says who has said no, why, and what that means now.
func rejections(v View) string {
	if len(v.Rejections) == 0 || !v.waits() {
		return ""
	}
	var b strings.Builder
	for _, r := range v.Rejections[:min(len(v.Rejections), maxNamed)] {
		what := "**Rejected**"
		if r.IsEarlier {
			what = "**An earlier version was rejected**"
		}
		if fmt.Fprintf(&b, "- %s by %s", what, attempt(r.Login, r.Method, r.At)); r.Note != "" {
			b.WriteString(": " + markdown.Code(plain(r.Note, maxNote)))
		}
		b.WriteString("\n")
	}
	if more := len(v.Rejections) - maxNamed; more > 0 {
		fmt.Fprintf(&b, "- And %d more, in the audit log\n", more)
	}
	if v.IsRejected() {
		return paragraphs(b.String(), "This set of changes stays held anywhere in this repository, whatever approvals it has. That ends when the "+
			"same person approves it, or a repository admin who may approve and is neither author nor pusher.")
	}
	return paragraphs(b.String(), "So the author and whoever pushed cannot release this version.")
}

// howToReject is for a change that waits.
func howToReject(v View) string {
	var ways []string
	if v.accepts(policy.MethodButton) {
		ways = append(ways, "press **Reject**")
	}
	if v.PullRequest != 0 {
		ways = append(ways, "comment `/holdgate reject` and your reason")
	}
	if ways == nil || v.IsRejected() {
		return ""
	}
	return "To say no, " + strings.Join(ways, " or ") + ". No ordinary approval overrides that."
}
