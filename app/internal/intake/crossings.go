package intake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// PullActions are those that can change a verdict.
var PullActions = []string{"opened", "edited", "ready_for_review", "stacked", "unstacked", "synchronize", "closed", "reopened"}

func fromPullRequest(event webhook.Event, bodyHash string) store.Delivery {
	if !slices.Contains(PullActions, event.Action) {
		return store.Delivery{}
	}
	pull, sender := event.PullRequest, person(event.Sender)
	kept := store.Delivery{Job: store.Job{Subject: gate.PullSubject(pull.Number), Head: pull.Head.SHA}}
	switch event.Action {
	case "synchronize":
		kept.Push = &store.Push{Source: gate.NewSource(pull.Head.Repo.ID, pull.Head.Ref), Pusher: sender}
	case "closed":
		kept.Act = &gate.Act{Verb: gate.Close, Ref: bodyHash, Actor: sender, At: pull.ClosedAt}
		if pull.Merged != nil && !*pull.Merged {
			kept.Act.Claim = gate.Unmerged
		}
	case "reopened":
		kept.Act = &gate.Act{Verb: gate.Reopen, Ref: bodyHash, Actor: sender, At: pull.UpdatedAt}
	case "edited", "stacked", "unstacked":
		if event.Action != "edited" || event.Changes.Base != nil {
			kept.Act = &gate.Act{Verb: gate.Retarget, Ref: bodyHash, Actor: sender, At: pull.UpdatedAt, Outcome: gate.Ignored}
		}
	}
	return kept
}

const branchPrefix = "refs/heads/"

func fromPush(event webhook.Event, bodyHash string) store.Delivery {
	branch, ok := strings.CutPrefix(event.Ref, branchPrefix)
	if !ok || gate.IsQueueBranch(branch) {
		return store.Delivery{}
	}
	kept, sender := store.Delivery{Job: store.Job{Subject: gate.PushSubject(branch)}}, person(event.Sender)
	if event.Deleted {
		kept.Act = &gate.Act{Verb: gate.Close, Ref: bodyHash, Actor: sender}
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
	group := gate.Group{Head: g.HeadSHA, Pull: gate.QueuedPull(g.HeadRef), Base: strings.TrimPrefix(g.BaseRef, branchPrefix)}
	kept := store.Delivery{Job: store.Job{Subject: group.Subject(), Head: group.Head}}
	switch {
	case !github.IsObjectID(group.Head) || group.Base == "":
		return store.Delivery{}
	case event.Action == "destroyed":
		kept.Act = &gate.Act{Verb: gate.Close, Ref: bodyHash, Actor: person(event.Sender)}
	default:
		kept.Wakes = group.Base // a group behind this one may have been judged without knowing of it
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
