package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/webhook"
)

// Accept stores what matters of a delivery and queues the work that it calls for. It never calls GitHub.
func (r *Reconciler) Accept(ctx context.Context, delivery webhook.Delivery) error {
	event := delivery.Event
	switch {
	case event.Installation.ID == 0:
		return nil
	case delivery.Name == webhook.EventInstallation || delivery.Name == webhook.EventInstallationRepositories:
		return r.acceptInstallation(ctx, event)
	case event.Repository.ID == 0:
		return nil
	}
	var kept store.Delivery
	repo := repoOf(event)
	switch delivery.Name {
	case webhook.EventRepository:
		kept.Job.Task = store.TaskSurvey
	case webhook.EventPullRequest:
		kept = fromPullRequest(event, delivery.BodyHash)
	case webhook.EventPullRequestReview:
		kept = fromReview(event)
	case webhook.EventIssueComment:
		if altersComment(event) {
			return r.store.DoubtComment(ctx, store.Job{Task: store.TaskComment, Repo: repo, Subject: pullSubject(event.Issue.Number)}, event.Comment.ID)
		}
		kept = fromComment(event)
	case webhook.EventPush:
		kept = fromPush(event, delivery.BodyHash)
	case webhook.EventMergeGroup:
		kept = fromMergeGroup(event, delivery.BodyHash)
	case webhook.EventWorkflowRun:
		if head := event.WorkflowRun.HeadSHA; github.IsObjectID(head) {
			kept.Job = store.Job{Head: head, Runs: true}
		}
	case webhook.EventDeploymentProtectionRule:
		kept = fromDeployRequest(event, delivery.BodyHash)
	case webhook.EventCheckSuite:
		if suite := event.CheckSuite; event.Action == "rerequested" && r.owns(suite.App) {
			kept.Job = store.Job{Subject: firstPull(suite.PullRequests), Head: suite.HeadSHA, Republish: true}
		}
	case webhook.EventCheckRun:
		var err error
		if kept, err = r.fromCheckRun(ctx, repo, event); err != nil {
			return err
		}
	}
	if !github.IsObjectID(kept.Job.Head) {
		kept.Job.Head = ""
	}
	if kept == (store.Delivery{}) {
		return nil
	}
	const longestID = 64 // the header is not signed
	kept.Job.Repo, kept.Job.Delivery = repo, delivery.ID[:min(len(delivery.ID), longestID)]
	kept.Job.Received = time.Now().UTC()
	return r.store.Accept(ctx, kept)
}

// pullActions are those that can change a verdict.
var pullActions = []string{"opened", "edited", "ready_for_review", "stacked", "unstacked", "synchronize", "closed", "reopened"}

func fromPullRequest(event webhook.Event, bodyHash string) store.Delivery {
	if !slices.Contains(pullActions, event.Action) {
		return store.Delivery{}
	}
	pull, sender := event.PullRequest, person(event.Sender)
	kept := store.Delivery{Job: store.Job{Subject: pullSubject(pull.Number), Head: pull.Head.SHA}}
	switch event.Action {
	case "synchronize":
		kept.Push = &store.Push{Source: gate.NewSource(pull.Head.Repo.ID, pull.Head.Ref), Pusher: sender}
	case "closed":
		kept.Act = &gate.Act{Kind: gate.Close, Ref: bodyHash, Actor: sender, At: pull.ClosedAt}
	case "reopened":
		kept.Act = &gate.Act{Kind: gate.Reopen, Ref: bodyHash, Actor: sender, At: pull.UpdatedAt}
	}
	return kept
}

const branchPrefix = "refs/heads/"

func fromPush(event webhook.Event, bodyHash string) store.Delivery {
	branch, ok := strings.CutPrefix(event.Ref, branchPrefix)
	if !ok || isQueueBranch(branch) {
		return store.Delivery{}
	}
	kept, sender := store.Delivery{Job: store.Job{Subject: pushSubject(branch)}}, person(event.Sender)
	if event.Deleted {
		kept.Act = &gate.Act{Kind: gate.Close, Ref: bodyHash, Actor: sender}
		return kept
	}
	kept.Job.Head = commitOrNone(event.After)
	kept.Push = &store.Push{Source: gate.NewSource(event.Repository.ID, branch), Pusher: sender, Branch: branch, Before: commitOrNone(event.Before)}
	return kept
}

// commitOrNone returns "" for the zeros with which a push says that there is no commit.
func commitOrNone(id string) string {
	if !github.IsObjectID(id) || strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

func fromMergeGroup(event webhook.Event, bodyHash string) store.Delivery {
	g := event.MergeGroup
	key := groupKey{head: g.HeadSHA, pull: queuedPull(g.HeadRef), base: strings.TrimPrefix(g.BaseRef, branchPrefix)}
	kept := store.Delivery{Job: store.Job{Subject: key.subject(), Head: key.head}}
	switch {
	case !github.IsObjectID(key.head) || key.base == "":
		return store.Delivery{}
	case event.Action == "destroyed":
		kept.Act = &gate.Act{Kind: gate.Close, Ref: bodyHash, Actor: person(event.Sender)}
	default:
		kept.Wakes = key.base // a group behind this one may have been judged without knowing of it
	}
	return kept
}

func fromDeployRequest(event webhook.Event, bodyHash string) store.Delivery {
	run, ok := event.RunID()
	if !ok || event.Action != "requested" {
		return store.Delivery{}
	}
	deployment := cmp.Or(event.Deployment, &webhook.Deployment{})
	kept := store.Delivery{Job: store.Job{Run: run, Head: deployment.SHA}}
	if environment := cmp.Or(event.Environment, deployment.Environment); environment != "" {
		kept.Deploy = &store.DeployRequest{Environment: environment, Event: bodyHash}
	}
	return kept
}

func fromReview(event webhook.Event) store.Delivery {
	review := event.Review
	act := gate.Act{Method: policy.MethodReview, Ref: strconv.FormatInt(review.ID, 10)}
	switch {
	case event.Action == "submitted" && strings.EqualFold(review.State, "approved"):
		act.Kind, act.Actor, act.At = gate.Approve, writer(review.User, event.Sender), review.SubmittedAt
		act.Claim, act.Base = review.CommitID, event.PullRequest.Base.Ref
	case event.Action == "dismissed":
		act.Kind, act.Actor = gate.Dismiss, person(event.Sender)
	default:
		return store.Delivery{}
	}
	return store.Delivery{Job: store.Job{Subject: pullSubject(event.PullRequest.Number)}, Act: &act}
}

// fromComment takes only new comments, since any writer can edit anyone's.
func fromComment(event webhook.Event) store.Delivery {
	comment := event.Comment
	kind, digest := parseCommand(comment.Body)
	if event.Action != "created" || event.Issue.PullRequest == nil || kind == "" {
		return store.Delivery{}
	}
	actor := writer(comment.User, event.Sender)
	actor.Human = actor.Human && comment.PerformedViaGitHubApp == nil
	return store.Delivery{
		Job: store.Job{Subject: pullSubject(event.Issue.Number)},
		Act: &gate.Act{
			Kind: kind, Method: policy.MethodComment, Ref: strconv.FormatInt(comment.ID, 10), Claim: digest, Actor: actor, At: comment.CreatedAt,
		},
	}
}

// fromCheckRun never takes a request to run again as an approval: any token can make one.
func (r *Reconciler) fromCheckRun(ctx context.Context, repo gate.Repo, event webhook.Event) (store.Delivery, error) {
	check := event.CheckRun
	if r.owns(check.App) && (event.Action == "created" || event.Action == "completed") {
		return r.fromEcho(ctx, repo.ID, check)
	}
	pressed := event.Action == "requested_action" && event.RequestedAction.Identifier == page.ApproveIdentifier
	if !r.owns(check.App) || !pressed && event.Action != "rerequested" {
		return store.Delivery{}, nil
	}
	run, known, err := r.store.FindRun(ctx, repo.ID, check.HeadSHA, check.ExternalID, check.ID)
	if err != nil {
		return store.Delivery{}, err
	}
	if !known { // as after the loss of the database
		if run.Subject = subjectOfRun(check.ExternalID); run.Subject == "" {
			run.Subject = firstPull(check.PullRequests)
		}
	}
	kept := store.Delivery{Job: store.Job{Subject: run.Subject, Head: check.HeadSHA, Republish: !pressed}}
	if !pressed {
		return kept, nil
	}
	press := gate.Act{
		Kind: gate.Approve, Method: policy.MethodButton, Ref: strconv.FormatInt(check.ID, 10), Claim: run.ExternalID, Actor: person(event.Sender),
	}
	if run.Subject == "" {
		press.Outcome, press.Reason = gate.Refused, "the button's check run is unknown"
		return kept, r.store.Audit(ctx, store.ActEntry(gate.Crossing{Repo: repo, Head: check.HeadSHA}, press))
	}
	kept.Act = &press
	return kept, nil
}

func (r *Reconciler) owns(app webhook.App) bool { return app.ID == 0 || app.ID == r.appID }

func repoOf(event webhook.Event) gate.Repo {
	repo := event.Repository
	name := repo.FullName
	if name == "" {
		name = repo.Owner.Login + "/" + repo.Name
	}
	return gate.Repo{ID: repo.ID, Installation: event.Installation.ID, Name: name, DefaultBranch: repo.DefaultBranch, URL: repo.HTMLURL}
}

// person refuses to take "ghost", which GitHub sends when it cannot name a user, for a human.
func person(user webhook.User) gate.Person {
	return gate.Person{ID: user.ID, Login: user.Login, Human: user.Type == "User" && user.ID != 0 && user.Login != "ghost"}
}

// writer returns who wrote a review or a comment. It is not their own doing if someone else caused the event.
func writer(user, sender webhook.User) gate.Person {
	p := person(user)
	p.Human = p.Human && (sender.ID == 0 || sender.ID == user.ID)
	return p
}

func firstPull(pulls []webhook.PullRequestRef) gate.Subject {
	if len(pulls) == 0 {
		return ""
	}
	return pullSubject(pulls[0].Number)
}
