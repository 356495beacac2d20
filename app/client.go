package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/await"
	"github.com/holdgate/holdgate/app/internal/enforce"
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Client asks things of GitHub with a user's token, and needs none of the App's credentials.
// What its methods print is for people, and its wording may change.
type Client struct {
	api      *github.App
	operator gate.Operator
}

// NewClient returns a Client that sends the token to the REST API at githubURL and to no other host.
func NewClient(githubURL, token string) (*Client, error) {
	api, err := github.WithToken(githubURL, token)
	if err != nil {
		return nil, err
	}
	return &Client{api: api}, nil
}

// Under returns a Client that goes by an operator's defaults and floor, as the server does. Either may be nil.
func (c *Client) Under(defaults *policy.Defaults, floor *policy.Floor) *Client {
	return &Client{c.api, gate.Operator{Defaults: defaults, Floor: floor}}
}

// WaitOptions names the verdict to wait for.
type WaitOptions struct {
	// Repo is "owner/name", and Commit a full commit id.
	Repo, Commit string
	// AppID is the App whose checks count.
	AppID int64
	// Branch is optional: a branch or pattern under the policy's `branches`, whose check counts too.
	Branch string
	// Timeout may be zero, to look once.
	Timeout time.Duration
}

// Wait reports true as soon as a commit has passed or been released, and false if it is held at the time-out.
// To have no verdict by then is an error. Each change of state is printed to out.
func (c *Client) Wait(ctx context.Context, out io.Writer, options WaitOptions) (cleared bool, err error) {
	if err := checkRepoName(options.Repo); err != nil {
		return false, err
	}
	commit := strings.ToLower(options.Commit)
	switch {
	case !github.IsObjectID(commit):
		return false, fmt.Errorf("%q is not a full commit id; use that of the commit that the job builds", options.Commit)
	case options.AppID <= 0:
		return false, errors.New("give the App's id as --app-id or HOLDGATE_APP_ID: anyone can name a check holdgate")
	case options.Timeout < 0:
		return false, errors.New("the time-out is negative")
	}
	return explainToken(await.Wait{
		Repo: c.api.Repo(gate.Repo{Name: options.Repo}), Commit: commit, Operator: c.operator,
		AppID: options.AppID, Branch: options.Branch, Timeout: options.Timeout, Progress: out,
	}.Run(ctx))
}

// Doctor prints what GitHub enforces for a target, "owner" or "owner/name", and how to mend what it does not.
// It reports true if nothing failed and nothing was hidden from the token. If appID is zero, the App
// is the one installed on the owner with "holdgate" in its name.
func (c *Client) Doctor(ctx context.Context, out io.Writer, target string, appID int64) (healthy bool, err error) {
	parsed, err := parseTarget(target, appID)
	if err != nil {
		return false, err
	}
	return explainToken(enforce.Doctor(ctx, c.api, c.operator, parsed, out))
}

// ProtectOptions says what to protect, and how.
type ProtectOptions struct {
	// Target and AppID are as for Doctor.
	Target string
	AppID  int64
	// Apply makes the changes. Without it they are only shown.
	Apply bool
	// BypassTeam may merge a pull request without the check. To apply, an organisation must name one.
	BypassTeam string
	// Environments are those to gate. None means all.
	Environments []string
}

// Protect prints the rulesets and environment rules that a target lacks, and adds them if asked. It edits
// and deletes nothing. It reports false if something is left that it cannot mend or see.
func (c *Client) Protect(ctx context.Context, out io.Writer, options ProtectOptions) (complete bool, err error) {
	target, err := parseTarget(options.Target, options.AppID)
	if err != nil {
		return false, err
	}
	changes := enforce.Changes{Apply: options.Apply, BypassTeam: options.BypassTeam, Environments: options.Environments}
	return explainToken(enforce.Protect(ctx, c.api, c.operator, target, changes, out))
}

// parseTarget refuses "owner/", which is what a script's empty variable leaves, and would mean every repository.
func parseTarget(text string, appID int64) (enforce.Target, error) {
	isName := func(name string) bool { return strings.Trim(name, ".") != "" && !strings.ContainsAny(name, "/:@ ") }
	owner, repo, hasRepo := strings.Cut(text, "/")
	if !isName(owner) || hasRepo && !isName(repo) {
		return enforce.Target{}, fmt.Errorf("%q is neither OWNER nor OWNER/REPO, such as acme/widgets", text)
	}
	return enforce.Target{Owner: owner, Repo: repo, AppID: appID}, nil
}

func checkRepoName(text string) error {
	if target, err := parseTarget(text, 0); err != nil || target.Repo == "" {
		return fmt.Errorf("%q is not a repository's name, such as acme/widgets", text)
	}
	return nil
}

// explainToken passes a result on, unless GitHub refused the token.
func explainToken[T any](result T, err error) (T, error) {
	if github.IsUnauthorized(err) {
		var none T
		return none, fmt.Errorf("GitHub does not accept the token (%s); it may have expired, or be for another host", github.Reason(err))
	}
	return result, err
}
