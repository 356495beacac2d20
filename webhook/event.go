package webhook

import "time"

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

// An Event is the part of a payload that holdgate acts on. It marshals back to JSON of the
// payload's shape, so it can be stored and read again.
//
// The pointers that belong to the delivery's kind of event are never nil, Deployment aside.
type Event struct {
	Action string `json:"action,omitempty"`
	Sender User   `json:"sender,omitzero"`
	// Installation is zero if the event was not sent to a GitHub App.
	Installation Installation `json:"installation,omitzero"`
	// Repository is set on every event but ping and those of an installation.
	Repository Repository `json:"repository,omitzero"`

	// PullRequest belongs to pull_request and pull_request_review.
	PullRequest *PullRequest `json:"pull_request,omitempty"`
	// Changes is set when a pull request is edited.
	Changes Changes `json:"changes,omitzero"`
	// Review belongs to pull_request_review.
	Review *Review `json:"review,omitempty"`
	// Issue and Comment belong to issue_comment.
	Issue   *Issue   `json:"issue,omitempty"`
	Comment *Comment `json:"comment,omitempty"`
	// CheckRun belongs to check_run, and RequestedAction is set when one of its buttons is pressed.
	CheckRun        *CheckRun       `json:"check_run,omitempty"`
	RequestedAction RequestedAction `json:"requested_action,omitzero"`
	// CheckSuite belongs to check_suite.
	CheckSuite *CheckSuite `json:"check_suite,omitempty"`
	// MergeGroup belongs to merge_group, and Reason says why one was destroyed: "merged", "invalidated" or "dequeued".
	MergeGroup *MergeGroup `json:"merge_group,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	// WorkflowRun belongs to workflow_run.
	WorkflowRun *WorkflowRun `json:"workflow_run,omitempty"`

	// Environment, DeploymentCallbackURL and Deployment belong to deployment_protection_rule.
	// Only the URL is always set: see RunID.
	Environment           string      `json:"environment,omitempty"`
	DeploymentCallbackURL string      `json:"deployment_callback_url,omitempty"`
	Deployment            *Deployment `json:"deployment,omitempty"`

	// Before and After are the old and new head, on a push and when a pull request is synchronized.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Ref is what was pushed to, in full: "refs/heads/main". On deployment_protection_rule it may be bare or absent.
	Ref     string `json:"ref,omitempty"`
	Created bool   `json:"created,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	Forced  bool   `json:"forced,omitempty"`

	// Repositories are those of an installation that is created or deleted. GitHub names no owner
	// and no default branch in these three lists.
	Repositories        []Repository `json:"repositories,omitempty"`
	RepositoriesAdded   []Repository `json:"repositories_added,omitempty"`
	RepositoriesRemoved []Repository `json:"repositories_removed,omitempty"`
}

// A User is a person, a bot or an organisation. Logins change hands; ids do not.
type User struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	// Type is "User", "Bot" or "Organization". A token acts as its "User".
	Type string `json:"type"`
}

// An Installation is an App's access to one account.
type Installation struct {
	ID int64 `json:"id"`
	// Account is set only on the events of an installation.
	Account User `json:"account,omitzero"`
}

// A Repository keeps its id when it is renamed or transferred.
type Repository struct {
	ID            int64  `json:"id"`
	Name          string `json:"name"`
	FullName      string `json:"full_name"`
	Owner         User   `json:"owner,omitzero"`
	DefaultBranch string `json:"default_branch,omitempty"`
	HTMLURL       string `json:"html_url,omitempty"`
}

// A PullRequest is as it stood when the event was sent, which may be minutes ago.
type PullRequest struct {
	ID     int64  `json:"id"`
	Number int    `json:"number"`
	State  string `json:"state"`
	User   User   `json:"user"`
	Head   Branch `json:"head"`
	// Base.SHA is some earlier tip of the base: neither the current one nor the merge base.
	Base Branch `json:"base"`
	// Stack is nil unless the pull request is stacked.
	Stack *Stack `json:"stack,omitempty"`
	// Merged and MergedBy are absent from pull_request_review.
	Merged   bool `json:"merged,omitempty"`
	MergedBy User `json:"merged_by,omitzero"`
	// MergeCommitSHA is the base's new tip if Merged. Until then it names a test merge, or nothing.
	MergeCommitSHA string    `json:"merge_commit_sha,omitempty"`
	UpdatedAt      time.Time `json:"updated_at,omitzero"`
	ClosedAt       time.Time `json:"closed_at,omitzero"`
}

// A Branch is one side of a pull request.
type Branch struct {
	// Ref lacks "refs/heads/".
	Ref string `json:"ref"`
	SHA string `json:"sha"`
	// Repo is zero if it was a fork that has been deleted, and on the base of a Stack.
	Repo Repository `json:"repo,omitzero"`
}

// A Stack is a chain of pull requests, all under the rules of its base.
type Stack struct {
	Base Branch `json:"base"`
}

// Changes holds the values from before an edit.
type Changes struct {
	// Base is nil unless the pull request was given another base.
	Base *BaseChange `json:"base,omitempty"`
}

// A BaseChange names a pull request's former base.
type BaseChange struct {
	Ref Former `json:"ref"`
	SHA Former `json:"sha"`
}

// Former is a value from before an edit.
type Former struct {
	From string `json:"from"`
}

// A Review is of a whole pull request.
type Review struct {
	ID   int64 `json:"id"`
	User User  `json:"user"`
	// State is in lower case: "approved", "changes_requested", "commented" or "dismissed".
	State       string    `json:"state"`
	CommitID    string    `json:"commit_id"`
	SubmittedAt time.Time `json:"submitted_at,omitzero"`
}

// An Issue is what a comment was made on.
type Issue struct {
	Number int `json:"number"`
	// PullRequest is nil unless the issue is a pull request.
	PullRequest *struct{} `json:"pull_request,omitempty"`
}

// A Comment keeps its User when someone else edits it.
type Comment struct {
	ID   int64  `json:"id"`
	User User   `json:"user"`
	Body string `json:"body"`
	// PerformedViaGitHubApp is set if an App wrote the comment in the user's name.
	PerformedViaGitHubApp *App      `json:"performed_via_github_app,omitempty"`
	CreatedAt             time.Time `json:"created_at,omitzero"`
	UpdatedAt             time.Time `json:"updated_at,omitzero"`
}

// An App is a GitHub App.
type App struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug,omitempty"`
}

// A CheckRun belongs to a commit, not to a pull request.
type CheckRun struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	App        App    `json:"app"`
	// PullRequests never lists one from a fork.
	PullRequests []PullRequestRef `json:"pull_requests,omitempty"`
}

// A RequestedAction names the button that was pressed.
type RequestedAction struct {
	Identifier string `json:"identifier"`
}

// A CheckSuite is all of one App's check runs on a commit.
type CheckSuite struct {
	ID         int64  `json:"id"`
	HeadSHA    string `json:"head_sha"`
	HeadBranch string `json:"head_branch,omitempty"`
	App        App    `json:"app"`
	// PullRequests never lists one from a fork.
	PullRequests []PullRequestRef `json:"pull_requests,omitempty"`
}

// A PullRequestRef is an open pull request whose head matches a check.
type PullRequestRef struct {
	Number int `json:"number"`
}
