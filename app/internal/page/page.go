package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Render writes the page for a view. Equal views give equal pages.
func Render(v View) Page {
	if v.State == Failed || v.Report == nil {
		return failure(v)
	}
	found := sortFindings(v)

	// The summary must show the worst holds and the way to release them without much scrolling.
	fresh := layout.Rows(found.fresh)
	worst, rest := list(v, fresh[:min(len(fresh), maxWorst)], maxWorstBytes)
	rest += max(len(fresh)-maxWorst, 0)
	var heading, more string
	if len(found.fresh) > 0 && len(found.approved) > 0 {
		heading = "### New since the last approval"
	}
	if rest > 0 {
		more = fmt.Sprintf("And %d more, under Details.", rest)
	}

	page := Page{
		Title: title(v, found),
		Summary: paragraphs(
			headline(found), lead(v, found), rejections(v), v.Insists, warning(v), heading, worst, more,
			approvedBefore(found), allowed(found), floor(v), shared(v), paragraphs(v.Notes...), approval(v), refusals(v),
		),
		Text: details(v, []section{
			{"Further changes that need approval", fresh[len(fresh)-rest:]},
			{"Unchanged since the last approval", layout.Rows(found.approved)},
			{"Notices", layout.Rows(found.notices)},
		}),
		Annotations: annotations(v, found),
	}
	if v.waits() && v.accepts(policy.MethodButton) {
		page.Buttons = []Button{
			{Label: "Approve", Description: "Release exactly the changes shown", Identifier: ApproveIdentifier},
			{Label: "Reject", Description: "Keep them held, whoever else approves", Identifier: RejectIdentifier},
		}
	}
	return page
}

// waits reports whether the change is blocked until someone approves.
func (v View) waits() bool { return v.State == Held && !v.Observe }

func failure(v View) Page {
	effect := "An error is never a pass, so the change waits."
	if v.Observe {
		effect = "The policy is in observe mode."
	}
	var cause string
	if v.Error != "" {
		cause = "Cause: " + markdown.Code(v.Error)
	}
	return Page{
		Title: "Could not judge this change",
		Summary: paragraphs(
			fmt.Sprintf("holdgate could not judge %s. %s", subject(v), effect),
			cause, "Re-run this check to have it judged again.", refusals(v),
		),
	}
}

// news returns what a reviewer has not seen, or else all that holds.
func (found findings) news() []detectors.Finding {
	if len(found.fresh) > 0 {
		return found.fresh
	}
	return found.approved
}

func headline(found findings) string {
	if text := layout.Headline(found.news(), markdown.Code); text != "" {
		return "### " + text
	}
	return ""
}

// title gives the state, and then what is new.
func title(v View, found findings) string {
	if headline := layout.Headline(found.news(), plainName); headline != "" {
		return state(v, found) + " · " + plain(headline, maxHeadline)
	}
	return state(v, found)
}

// state has no text from the change.
func state(v View, found findings) string {
	changes := whatHolds(v, found)
	switch {
	case v.State == Passed && len(found.notices) > 0:
		return "Nothing held, " + count(len(found.notices), "notice")
	case v.State == Passed:
		return "Nothing held"
	case v.State == Released:
		return "Approved: " + changes
	case v.Observe:
		return "Observe mode: would hold " + changes
	}
	state := "Held: " + changes
	if v.IsRejected() {
		return "Rejected: " + changes
	}
	if len(found.approved) > 0 {
		state += fmt.Sprintf(", %d new", len(layout.Rows(found.fresh)))
	}
	if lacking := v.lacking(); len(v.Approvals) > 0 && len(lacking) > 0 {
		need, whose := lacking[0], ""
		if need.OfFloor {
			whose = " for the floor"
		}
		state += fmt.Sprintf(" (%d of %s%s)", len(need.Approvals), count(need.Rules.Count, "approval"), whose)
	}
	if v.accepts(policy.MethodPasskey) && !slices.ContainsFunc(policy.Default().Approval.Methods, v.accepts) {
		state += ", for a passkey"
	}
	return state
}

// whatHolds counts the held changes. With none, only a deploy waits, or a bump that was rejected before it came of age.
func whatHolds(v View, found findings) string {
	if held := len(layout.Rows(found.fresh)) + len(layout.Rows(found.approved)); held > 0 {
		return count(held, "change")
	}
	if v.Insists == "" && v.IsRejected() {
		return "a bump"
	}
	return "a deploy"
}

func lead(v View, found findings) string {
	changes := whatHolds(v, found)
	switch {
	case v.State == Passed:
		return fmt.Sprintf("Nothing in %s needs approval.", subject(v))
	case v.State == Released:
		return fmt.Sprintf("**Approved:** %s in %s. If what is held changes, it needs approval again.", changes, subject(v))
	case v.Observe && v.ObservesByDefault:
		return fmt.Sprintf("**Observe mode,** by the operator's defaults: nothing is blocked. Once enforced, %s in %s would wait for approval.", changes, subject(v))
	case v.Observe:
		return fmt.Sprintf("**Observe mode:** nothing is blocked. With `mode: enforce`, %s in %s would wait for approval.", changes, subject(v))
	}
	return fmt.Sprintf("**Held for approval:** %s in %s.", changes, subject(v))
}

func subject(v View) string {
	subject := "this commit"
	if v.Commit != "" {
		subject = "commit " + markdown.Code(fmt.Sprintf("%.7s", v.Commit))
	}
	if v.Target != "" {
		subject += " for " + markdown.Code(v.Target)
	}
	return subject
}

func warning(v View) string {
	if v.State != Held || !slices.ContainsFunc(v.Report.Held(), detectors.Finding.RunsOnOpen) {
		return ""
	}
	return "> ⚠️ **Do not open this branch in an editor**, an agent or a shell: that alone can run what it holds. Read it in the browser."
}

func approvedBefore(found findings) string {
	if len(found.approved) == 0 {
		return ""
	}
	text := fmt.Sprintf("Unchanged since the last approval: %s, under Details.", count(len(layout.Rows(found.approved)), "change"))
	if len(found.fresh) == 0 {
		text += " Nothing is new, but an approval covers one exact set of changes."
	}
	return text
}

// allowed says how many holds have become notices, and by which lines of which file.
func allowed(found findings) string {
	var sentences []string
	for _, file := range []struct {
		isDefaults bool
		format     string
	}{
		{false, "The policy allows %s that would otherwise hold, by %s of `" + policy.Path + "`."},
		{true, "The operator's defaults allow %s that would otherwise hold, by %s."},
	} {
		var lines []int
		for _, f := range found.notices {
			if f.AllowedBy > 0 && f.FromDefaults == file.isDefaults {
				lines = append(lines, f.AllowedBy)
			}
		}
		if holds := len(lines); holds > 0 {
			slices.Sort(lines)
			named := join(slices.Compact(lines), "and", func(line int) string { return fmt.Sprint("line ", line) })
			sentences = append(sentences, fmt.Sprintf(file.format, count(holds, "change"), named))
		}
	}
	return strings.Join(sentences, " ")
}

// floor says where the repository's policy and the operator's floor disagree.
func floor(v View) string {
	var sentences []string
	for _, disagreement := range []struct {
		hold   bool
		by     detectors.Holder
		format string
	}{
		{true, detectors.ByFloor, "The operator's floor holds %s, whatever the repository's policy says."},
		{false, detectors.ByFloor, "The operator's floor is in observe mode here, and would hold %s, under Notices."},
		{false, detectors.ByPolicy, "The repository's policy is in observe mode, and would hold %s, under Notices."},
	} {
		n := 0
		for _, f := range v.Report.Findings {
			if f.Hold == disagreement.hold && f.HeldBy == disagreement.by {
				n++
			}
		}
		if n > 0 && !v.Observe {
			sentences = append(sentences, fmt.Sprintf(disagreement.format, count(n, "change")))
		}
	}
	return strings.Join(sentences, " ")
}

func shared(v View) string {
	if len(v.SharedWith) == 0 {
		return ""
	}
	link := func(number int) string {
		return fmt.Sprintf("[pull request %d](%s/pull/%[1]d)", number, strings.TrimSuffix(v.RepositoryURL, "/"))
	}
	text := fmt.Sprintf("This check is shared with %s, on the same commit, and shows the strictest verdict.", join(v.SharedWith, "and", link))
	if v.PullRequest > 0 {
		text += fmt.Sprintf(" This page is about %s.", link(v.PullRequest))
	}
	return text
}
