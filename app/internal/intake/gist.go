package intake

import (
	"encoding/json"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// A Gist is what a payload would do to approvals if it were delivered.
type Gist struct {
	Subject             gate.Subject
	Approves, Withdraws bool
	// Review is the id of the review that it tells of, or 0.
	Review int64
}

// GistOf reads an unsigned payload from GitHub's log of deliveries. The result may decide
// whether to ask for the signed event, and nothing else. It reports false if it cannot tell.
func GistOf(name string, payload []byte) (Gist, bool) {
	var event webhook.Event
	_ = json.Unmarshal(payload, &event) // what does not decode is nil below
	var kept store.Delivery
	var gist Gist
	switch {
	case name == webhook.EventIssueComment && event.Issue != nil && event.Comment != nil:
		kept = fromComment(event)
	case name == webhook.EventPullRequestReview && event.PullRequest != nil && event.Review != nil:
		kept, gist.Review = fromReview(event), event.Review.ID
	case name == webhook.EventPullRequest && event.PullRequest != nil:
		return Gist{Subject: gate.PullSubject(event.PullRequest.Number), Withdraws: event.Action != "edited" || event.Changes.Base != nil}, true
	case name == webhook.EventCheckRun && event.CheckRun != nil:
		rejects := verbOfPress(event) == gate.Reject
		return Gist{Subject: gate.SubjectOfRun(event.CheckRun.ExternalID), Approves: !rejects, Withdraws: rejects}, true
	default:
		return Gist{}, false
	}
	gist.Subject = kept.Job.Subject
	if kept.Act != nil {
		gist.Approves, gist.Withdraws = kept.Act.Verb == gate.Approve, kept.Act.Verb != gate.Approve && kept.Act.Verb != gate.Dismiss
	}
	return gist, true
}
