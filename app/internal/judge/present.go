package judge

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
)

var pageStates = map[gate.State]page.State{
	gate.Passed: page.Passed, gate.Released: page.Released, gate.Observed: page.Held, gate.Held: page.Held, gate.Failed: page.Failed,
}

// present describes a verdict for package page. others share its check.
func (v verdict) present(others []verdict) page.View {
	view := page.View{
		State:          pageStates[v.State],
		Observe:        v.State == gate.Observed,
		Report:         v.Report,
		RepositoryURL:  v.Repo.URL,
		Commit:         v.Head,
		Target:         v.Target,
		PullRequest:    v.Subject.PullNumber(),
		ApprovedBefore: v.ApprovedBefore,
		Rules:          v.Policy.Approval,
		Insists:        v.Insists,
		Notes:          v.notes,
	}
	if v.err != nil {
		// The cause can name internal hosts and paths, and a check page can be public.
		view.Error = "GitHub or the database returned an error; the server's log has the cause"
	} else {
		view.PolicyOnly = v.PolicyOnly()
	}
	for _, other := range others {
		if number := other.Subject.PullNumber(); number != 0 {
			view.SharedWith = append(view.SharedWith, number)
		}
	}
	slices.Sort(view.SharedWith)
	for _, person := range slices.Concat(v.authors, v.pushers) {
		if person.Login != "" && !slices.Contains(view.Authors, person.Login) {
			view.Authors = append(view.Authors, person.Login)
		}
	}
	view.Approvals = shownApprovals(v.Approvals)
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

func shownApprovals(acts []gate.Act) (shown []page.Approval) {
	for _, act := range acts {
		shown = append(shown, page.Approval{Login: act.Actor.Login, Method: act.Method, At: act.At})
	}
	return shown
}
