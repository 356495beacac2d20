// Package intake turns a webhook delivery into stored facts and a job. It never calls GitHub.
//
// An event establishes only who approved, withdrew or pushed. Beyond that it is a hint to look
// again, so duplicated and reordered deliveries lead to the same checks.
package intake

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// An Intake takes in the deliveries of one App. It is safe for concurrent use.
type Intake struct {
	appID int64
	store *store.Store
}

// New returns an Intake for the App with the given id.
func New(appID int64, db *store.Store) *Intake { return &Intake{appID: appID, store: db} }

// Accept stores what matters of a delivery and queues the work that it calls for. It never calls GitHub.
func (in *Intake) Accept(ctx context.Context, delivery webhook.Delivery) error {
	event := delivery.Event
	switch {
	case event.Installation.ID == 0:
		return nil
	case delivery.Name == webhook.EventInstallation || delivery.Name == webhook.EventInstallationRepositories:
		return in.acceptInstallation(ctx, event)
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
			return in.store.NoteAlteredComment(ctx, store.Job{Task: store.TaskComment, Repo: repo, Subject: gate.PullSubject(event.Issue.Number)}, event.Comment.ID)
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
		if suite := event.CheckSuite; event.Action == "rerequested" && in.owns(suite.App) {
			kept.Job = store.Job{Subject: firstPull(suite.PullRequests), Head: suite.HeadSHA, Republish: true}
		}
	case webhook.EventCheckRun:
		var err error
		if kept, err = in.fromCheckRun(ctx, repo, event); err != nil {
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
	return in.store.Accept(ctx, kept)
}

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
