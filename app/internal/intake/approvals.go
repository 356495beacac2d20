package intake

import (
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/webhook"
)

func fromReview(event webhook.Event) store.Delivery {
	review := event.Review
	act := gate.Act{Method: policy.MethodReview, Ref: strconv.FormatInt(review.ID, 10)}
	switch {
	case event.Action == "submitted" && strings.EqualFold(review.State, "approved"):
		act.Verb, act.Actor, act.At = gate.Approve, writer(review.User, event.Sender), review.SubmittedAt
		act.Claim, act.Base = review.CommitID, event.PullRequest.Base.Ref
	case event.Action == "dismissed":
		act.Verb, act.Actor = gate.Dismiss, person(event.Sender)
	default:
		return store.Delivery{}
	}
	return store.Delivery{Job: store.Job{Subject: gate.PullSubject(event.PullRequest.Number)}, Act: &act}
}

// fromComment takes only new comments, since any writer can edit anyone's.
func fromComment(event webhook.Event) store.Delivery {
	comment := event.Comment
	actor := writer(comment.User, event.Sender)
	actor.Human = actor.Human && comment.PerformedViaGitHubApp == nil
	act := ActOfComment(comment.ID, comment.Body, actor, comment.CreatedAt)
	if event.Action != "created" || event.Issue.PullRequest == nil || act.Verb == "" {
		return store.Delivery{}
	}
	return store.Delivery{Job: store.Job{Subject: gate.PullSubject(event.Issue.Number)}, Act: &act}
}

// altersComment reports whether someone has edited or deleted another's comment on a pull request, as any writer can.
func altersComment(event webhook.Event) bool {
	return event.Issue.PullRequest != nil && (event.Action == "deleted" || event.Action == "edited" && event.Sender.ID != event.Comment.User.ID)
}

// writer returns who wrote a review or a comment. It is not their own doing if someone else caused the event.
func writer(user, sender webhook.User) gate.Person {
	p := person(user)
	p.Human = p.Human && (sender.ID == 0 || sender.ID == user.ID)
	return p
}
