package webhook

import "time"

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
}

// A Repository keeps its id when it is renamed or transferred.
type Repository struct {
	ID            int64  `json:"id"`
	Name          string `json:"name"`
	FullName      string `json:"full_name"`
	Owner         User   `json:"owner"`
	DefaultBranch string `json:"default_branch"`
	HTMLURL       string `json:"html_url"`
}

// A PullRequest is as it stood when the event was sent, which may be minutes ago.
type PullRequest struct {
	Number int    `json:"number"`
	Head   Branch `json:"head"`
	// Base.SHA is some earlier tip of the base: neither the current one nor the merge base.
	Base      Branch    `json:"base"`
	UpdatedAt time.Time `json:"updated_at"`
	ClosedAt  time.Time `json:"closed_at"`
	// Merged is nil where the payload does not say.
	Merged *bool `json:"merged"`
}

// A Branch is one side of a pull request.
type Branch struct {
	// Ref lacks "refs/heads/".
	Ref string `json:"ref"`
	SHA string `json:"sha"`
	// Repo is zero if it was a fork that has been deleted.
	Repo Repository `json:"repo"`
}

// Changes says what an edit changed.
type Changes struct {
	// Base is nil unless the pull request was given another base.
	Base *struct{} `json:"base"`
}

// A Review is of a whole pull request.
type Review struct {
	ID   int64 `json:"id"`
	User User  `json:"user"`
	// State is in lower case: "approved", "changes_requested", "commented" or "dismissed".
	State       string    `json:"state"`
	CommitID    string    `json:"commit_id"`
	SubmittedAt time.Time `json:"submitted_at"`
}

// An Issue is what a comment was made on.
type Issue struct {
	Number int `json:"number"`
	// PullRequest is nil unless the issue is a pull request.
	PullRequest *struct{} `json:"pull_request"`
}

// A Comment keeps its User when someone else edits it.
type Comment struct {
	ID   int64  `json:"id"`
	User User   `json:"user"`
	Body string `json:"body"`
	// PerformedViaGitHubApp is set if an App wrote the comment in the user's name.
	PerformedViaGitHubApp *App      `json:"performed_via_github_app"`
	CreatedAt             time.Time `json:"created_at"`
}

// An App is a GitHub App.
type App struct {
	ID int64 `json:"id"`
}

// A CheckRun belongs to a commit, not to a pull request.
type CheckRun struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	App        App    `json:"app"`
	// CompletedAt is zero for a run that has no conclusion.
	CompletedAt time.Time `json:"completed_at"`
	// PullRequests never lists one from a fork.
	PullRequests []PullRequestRef `json:"pull_requests"`
}

// A RequestedAction names the button that was pressed.
type RequestedAction struct {
	Identifier string `json:"identifier"`
}

// A CheckSuite is all of one App's check runs on a commit.
type CheckSuite struct {
	HeadSHA string `json:"head_sha"`
	App     App    `json:"app"`
	// PullRequests never lists one from a fork.
	PullRequests []PullRequestRef `json:"pull_requests"`
}

// A PullRequestRef is an open pull request whose head matches a check.
type PullRequestRef struct {
	Number int `json:"number"`
}

// A MergeGroup is a commit that a merge queue has built. It does not name its pull requests.
type MergeGroup struct {
	HeadSHA string `json:"head_sha"`
	// HeadRef and BaseRef are in full: "refs/heads/main".
	HeadRef string `json:"head_ref"`
	BaseRef string `json:"base_ref"`
}

// A WorkflowRun is a run of GitHub Actions.
type WorkflowRun struct {
	HeadSHA string `json:"head_sha"`
}

// A Deployment is one job's entry into an environment.
type Deployment struct {
	SHA         string `json:"sha"`
	Environment string `json:"environment"`
}
