package page

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

const (
	maxRefusals = 5
	// maxName is longer than any login, or organisation with team, in ordinary use.
	maxName = 150
)

// approval says who has approved and, while the change waits, who may and how.
func approval(v View) string {
	given := approvers(v.Approvals)
	switch {
	case v.State == Released && given != "" && v.PullRequest == 0:
		return fmt.Sprintf("Approved by %s.", given)
	case v.State == Released && given != "":
		return fmt.Sprintf("Approved by %s. To withdraw every approval, comment `/holdgate revoke`.", given)
	case !v.waits():
		return ""
	}
	parts := []string{"### How to approve"}
	for _, need := range v.needs() {
		parts = append(parts, asks(v, need))
		if !need.Met || v.IsRejected() {
			parts = append(parts, methods(v, need.Rules), authors(v, need.Rules))
		}
	}
	if len(v.lacking()) > 1 {
		parts = append(parts, "Both must release. One person's approval can count for both.")
	}
	if v.HoldURL != "" && !v.accepts(policy.MethodPasskey) {
		parts = append(parts, fmt.Sprintf("[This hold's page](%s) has its history, and the inbox.", v.HoldURL))
	}
	return paragraphs(append(parts, howToReject(v))...)
}

func (v View) needs() []Need {
	if len(v.Needs) > 0 {
		return v.Needs
	}
	return []Need{{Rules: v.Rules, Approvals: v.Approvals}}
}

func (v View) lacking() []Need {
	return slices.DeleteFunc(slices.Clone(v.needs()), func(n Need) bool { return n.Met && !v.IsRejected() })
}

// accepts reports whether an approval by a method could bring the release nearer.
func (v View) accepts(method policy.Method) bool {
	return slices.ContainsFunc(v.lacking(), func(n Need) bool { return slices.Contains(n.Rules.Methods, method) })
}

func approvers(approvals []Approval) string {
	return join(approvals, "and", func(a Approval) string { return attempt(a.Login, a.Method, a.At) })
}

// asks says whose approval one policy needs, or has.
func asks(v View, need Need) string {
	whose := "**The repository's policy**"
	if need.OfFloor {
		whose = "**The operator's floor**"
	}
	if need.Met {
		return fmt.Sprintf("%s has its approval, from %s.", whose, approvers(need.Approvals))
	}
	needs := "Needs"
	if len(v.Needs) > 0 {
		needs = whose + " needs"
	}
	who := "anyone with write access"
	if len(need.Rules.By) > 0 {
		who = join(need.Rules.By, "or", func(a policy.Approver) string { return name(a.String()) }) + ", with write access"
	}
	text := fmt.Sprintf("%s %s from %s.", needs, count(max(need.Rules.Count, 1), "approval"), who)
	if v.PolicyOnly && !need.OfFloor {
		text += " Only the policy is held, so if too few such people exist, one repository admin can release it."
	}
	if len(need.Approvals) > 0 {
		text += fmt.Sprintf(" So far: %s.", approvers(need.Approvals))
	}
	return text
}

func methods(v View, rules policy.Approval) string {
	var b strings.Builder
	if slices.Contains(rules.Methods, policy.MethodButton) {
		b.WriteString("- Press **Approve** at the top of this page.\n")
	}
	if slices.Contains(rules.Methods, policy.MethodPasskey) && v.HoldURL != "" {
		fmt.Fprintf(&b, "- Use your passkey on [this hold's page](%s).\n", v.HoldURL)
	} else if slices.Contains(rules.Methods, policy.MethodPasskey) {
		b.WriteString("- Use a passkey, once the operator has switched on this server's pages.\n")
	}
	if slices.Contains(rules.Methods, policy.MethodReview) {
		b.WriteString("- Submit an approving review.\n")
	}
	// Only hex digits reach the code block, whatever the report says.
	command := "/holdgate approve " + strings.Map(keepHex, fmt.Sprintf("%.64s", v.Report.Digest))
	if slices.Contains(rules.Methods, policy.MethodComment) {
		fmt.Fprintf(&b, "- Post a new comment with this line:\n\n```\n%s\n```\n", command)
	} else if v.Report.Verdict != detectors.Pass {
		fmt.Fprintf(&b, "\nThe comment `%s` does not count here.\n", command)
	}
	return b.String()
}

func keepHex(r rune) rune {
	if strings.ContainsRune("0123456789abcdef", r) {
		return r
	}
	return -1
}

func authors(v View, rules policy.Approval) string {
	who := "The author and whoever pushed"
	if len(v.Authors) > 0 {
		who += " (" + join(v.Authors, "and", name) + ")"
	}
	isAfterRejection := slices.ContainsFunc(v.Rejections, func(r Rejection) bool { return r.IsEarlier })
	ways := gate.SelfMethods(rules)
	if isAfterRejection || len(ways) == 0 {
		return who + " cannot approve."
	}
	return who + " can approve by " + join(ways, "or", func(m policy.Method) string { return "the " + string(m) }) + " alone, since an agent with their token could review or comment."
}

// refusals lists the latest, newest first.
func refusals(v View) string {
	if len(v.Refusals) == 0 {
		return ""
	}
	earlier := max(len(v.Refusals)-maxRefusals, 0)
	var b strings.Builder
	for _, r := range slices.Backward(v.Refusals[earlier:]) {
		reason := r.Reason
		if !prose().MatchString(reason) {
			reason = markdown.Code(reason)
		}
		fmt.Fprintf(&b, "- Refused %s: %s\n", attempt(r.Login, r.Method, r.At), reason)
	}
	if earlier > 0 {
		fmt.Fprintf(&b, "- And %d earlier, in the audit log\n", earlier)
	}
	return paragraphs("### Attempts that did not count", b.String())
}

// prose matches a phrase in which neither Markdown nor GitHub finds anything to act on.
var prose = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[A-Za-z' ]|[,;:.] ){1,300}\.?$`) })

// attempt says who acted, how and when.
func attempt(login string, method policy.Method, at time.Time) string {
	var notes []string
	if slices.Contains(policy.Default().Approval.Methods, method) || method == policy.MethodPasskey {
		notes = append(notes, string(method))
	}
	if !at.IsZero() {
		notes = append(notes, at.UTC().Format("2 Jan 2006 15:04 UTC"))
	}
	if len(notes) == 0 {
		return name(login)
	}
	return fmt.Sprintf("%s (%s)", name(login), strings.Join(notes, ", "))
}

func name(login string) string { return markdown.Code(plain(login, maxName)) }
