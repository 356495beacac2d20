package checks

import (
	"errors"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/detectors/markdown"
)

var pageStates = map[gate.State]page.State{
	gate.Passed: page.Passed, gate.Released: page.Released, gate.Observed: page.Held, gate.Held: page.Held, gate.Failed: page.Failed,
}

// present describes a verdict for package page. others share its check.
func present(k *facts.Known, v crossings.Verdict, others crossings.Verdicts) page.View {
	view := page.View{State: pageStates[v.State], RepositoryURL: v.Repo.URL, Commit: v.Head, Target: v.Target}
	if v.State == gate.Failed {
		// The cause can name internal hosts and paths, and a check page can be public.
		view.Error = "GitHub or the database returned an error; the server's log has the cause"
		if errors.Is(v.Err, errCrashes) {
			view.Error = errCrashes.Error()
		}
		return view
	}
	view.Observe, view.Report, view.PullRequest = v.State == gate.Observed, v.Report, v.Subject.PullNumber()
	view.Rules, view.PolicyOnly, view.Insists, view.Notes = v.Policy.Approval, v.PolicyOnly(), sentence(v.Insistence), v.Question.Notes
	if k.PagesURL() != "" {
		view.HoldURL = strings.TrimSuffix(k.PagesURL(), "/") + page.HoldPath(v.Repo.ID, v.Head, string(v.Subject))
	}
	view.Approvals, view.ApprovedBefore = shownApprovals(v.Approvals), v.ApprovedBefore
	for _, other := range others.OfPulls() {
		view.SharedWith = append(view.SharedWith, other.Subject.PullNumber())
	}
	slices.Sort(view.SharedWith)
	view.Authors, view.Rejections, view.ObservesByDefault = peopleOf(v), rejectionsOf(v), v.Policy.Inherited.Mode
	if v.Floor != nil {
		for _, need := range v.Needs {
			view.Needs = append(view.Needs, page.Need{OfFloor: need.IsFloor, Rules: need.Approval, Approvals: shownApprovals(need.Approvals), Met: need.Met})
		}
	}
	for _, act := range v.Refusals {
		view.Refusals = append(view.Refusals, page.Refusal{Login: act.Actor.Login, Method: act.Method, Reason: act.Reason, At: act.At})
	}
	return view
}

// peopleOf returns the logins of the author and the pushers.
func peopleOf(v crossings.Verdict) (logins []string) {
	for _, person := range slices.Concat(v.Question.Authors, v.Question.Pushers) {
		if person.Login != "" && !slices.Contains(logins, person.Login) {
			logins = append(logins, person.Login)
		}
	}
	return logins
}

func rejectionsOf(v crossings.Verdict) (shown []page.Rejection) {
	for i, r := range slices.Concat(v.RejectedBy, v.RejectedEarlierBy) {
		shown = append(shown, page.Rejection{Login: r.Actor.Login, Method: r.Method, At: r.At, Note: r.Note, IsEarlier: i >= len(v.RejectedBy)})
	}
	return shown
}

func shownApprovals(acts []gate.Act) (shown []page.Approval) {
	for _, act := range acts {
		shown = append(shown, page.Approval{Login: act.Actor.Login, Method: act.Method, At: act.At})
	}
	return shown
}

// insistences are Markdown, in which {} stands for what each is about.
var insistences = map[gate.Cause]string{
	gate.AlwaysWaits:      "The policy has every deploy to this environment wait for a person.",
	gate.CommitIsHeld:     "Another of this commit's checks holds it. Approving that one releases this deploy too.",
	gate.RunWasInQuestion: "This deploy needs a person's approval.",
	gate.RunIsUnread:      "GitHub would not show this workflow run, so what it deploys is unknown. The App may lack the permission **Actions: read**.",
	gate.RunMayDeployAnother: "A run started by {} can deploy a commit or an artifact other than its own, and GitHub does not say which. " +
		"Look at the run before you approve.",
	gate.PullIsUnknown: "This run also takes content from its pull request's base, and that pull request cannot be found.",
	gate.BaseIsGone:    "This run also takes content from {}, which has since been deleted.",
	gate.BaseIsHeld:    "This run also takes content from {}, where there are held changes that nobody has approved.",
}

func sentence(i gate.Insistence) string {
	if i.Cause == gate.Recorded {
		return i.About
	}
	return strings.Replace(insistences[i.Cause], "{}", markdown.Code(i.About), 1)
}
