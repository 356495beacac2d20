package webhook

import (
	"path"
	"strconv"
	"strings"
)

// A Delivery is one verified event.
type Delivery struct {
	// Name is the kind of event, such as "pull_request". It is not signed, but Event has been checked to fit it.
	Name string
	// ID is GitHub's GUID, which a redelivery keeps. It is not signed and may be empty: recognise a replay by BodyHash.
	ID string
	// BodyHash is the SHA-256 of the signed body, in hex.
	BodyHash string
	Event    Event
}

// The events that a Handler hands over, as values of Delivery.Name.
const (
	EventPing                     = "ping"
	EventInstallation             = "installation"
	EventInstallationRepositories = "installation_repositories"
	EventRepository               = "repository"
	EventPullRequest              = "pull_request"
	EventPullRequestReview        = "pull_request_review"
	EventIssueComment             = "issue_comment"
	EventCheckRun                 = "check_run"
	EventCheckSuite               = "check_suite"
	EventPush                     = "push"
	EventMergeGroup               = "merge_group"
	EventWorkflowRun              = "workflow_run"
	EventDeploymentProtectionRule = "deployment_protection_rule"
)

// An Event is the part of a payload that holdgate acts on.
//
// The pointers that belong to the delivery's kind of event are never nil, Deployment aside.
type Event struct {
	Action string `json:"action"`
	Sender User   `json:"sender"`
	// Installation is zero if the event was not sent to a GitHub App.
	Installation Installation `json:"installation"`
	// Repository is set on every event but ping and those of an installation.
	Repository Repository `json:"repository"`

	// PullRequest belongs to pull_request and pull_request_review.
	PullRequest *PullRequest `json:"pull_request"`
	// Changes is set when a pull request is edited.
	Changes Changes `json:"changes"`
	// Review belongs to pull_request_review.
	Review *Review `json:"review"`
	// Issue and Comment belong to issue_comment.
	Issue   *Issue   `json:"issue"`
	Comment *Comment `json:"comment"`
	// CheckRun belongs to check_run, and RequestedAction is set when one of its buttons is pressed.
	CheckRun        *CheckRun       `json:"check_run"`
	RequestedAction RequestedAction `json:"requested_action"`
	// CheckSuite belongs to check_suite.
	CheckSuite *CheckSuite `json:"check_suite"`
	// MergeGroup belongs to merge_group.
	MergeGroup *MergeGroup `json:"merge_group"`
	// WorkflowRun belongs to workflow_run. A deployment_protection_rule may have one too.
	WorkflowRun *WorkflowRun `json:"workflow_run"`

	// Environment, DeploymentCallbackURL and Deployment belong to deployment_protection_rule.
	// Only the URL is always set: see RunID.
	Environment           string      `json:"environment"`
	DeploymentCallbackURL string      `json:"deployment_callback_url"`
	Deployment            *Deployment `json:"deployment"`

	// Before and After are the old and new head, on a push and when a pull request is synchronized.
	Before string `json:"before"`
	After  string `json:"after"`
	// Ref is what was pushed to, in full: "refs/heads/main". On deployment_protection_rule it may be bare or absent.
	Ref     string `json:"ref"`
	Deleted bool   `json:"deleted"`

	// Repositories are those of an installation that is created or deleted. GitHub names no owner
	// and no default branch in these lists.
	Repositories      []Repository `json:"repositories"`
	RepositoriesAdded []Repository `json:"repositories_added"`
}

// RunID returns the workflow run that a deployment_protection_rule event is about,
// which GitHub names only in the callback URL.
func (e Event) RunID() (id int64, ok bool) {
	run, isCallback := strings.CutSuffix(e.DeploymentCallbackURL, "/deployment_protection_rule")
	runs, number := path.Split(run)
	id, err := strconv.ParseInt(number, 10, 64)
	if !isCallback || !strings.HasSuffix(runs, "/actions/runs/") || err != nil || id <= 0 {
		return 0, false
	}
	return id, true
}
