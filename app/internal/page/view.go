// Package page writes what a reviewer reads on a check run. It decides nothing and does no I/O.
package page

import (
	"fmt"
	"net/url"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// HoldPath returns the path of the server's page on a crossing. It has nothing in it that Markdown would act on.
func HoldPath(repo int64, head, subject string) string {
	return fmt.Sprintf("/inbox/hold/%d/%s?subject=%s", repo, head, url.QueryEscape(subject))
}

// State is what the gate decided.
type State int

// The states. The zero value is the one that claims nothing.
const (
	Failed   State = iota // the change could not be judged
	Passed                // nothing holds
	Held                  // something holds, and approvals are lacking
	Released              // something holds, and it has been approved
)

// A View is all that a page shows. Any text in it but the addresses, Insists and Notes may come from an attacker.
type View struct {
	State State
	// Observe says that the policy only reports, so a Held change is not blocked.
	Observe bool
	// ObservesByDefault says that its mode is that of the operator's defaults.
	ObservesByDefault bool
	// Error is the cause, if State is Failed.
	Error string
	// Report may be nil if State is Failed.
	Report *detectors.Report

	// RepositoryURL is the repository's web address, such as "https://github.com/org/repo".
	RepositoryURL string
	// HoldURL is the address of the server's own page on the change, or "" if its pages are off.
	HoldURL string
	// Commit is the one that was judged.
	Commit string
	// Target is the branch or environment that the change is to enter. It is optional.
	Target string
	// PullRequest is the number of the pull request that Report is about, or 0.
	PullRequest int
	// SharedWith lists the other open pull requests that show this check.
	SharedWith []int

	// Insists is why approval is needed even if nothing holds, as a sentence.
	Insists string
	// Notes are further sentences, such as what became of the commit's workflow runs.
	// They and Insists are Markdown that the server wrote.
	Notes []string

	// ApprovedBefore lists the ids of findings that were approved under an earlier digest.
	ApprovedBefore []string
	// Rules says who may approve, how, and how many must.
	Rules policy.Approval
	// Needs takes the place of Rules where the operator has set a floor. It has an entry for each policy that holds something.
	Needs []Need
	// PolicyOnly says that the policy file is changed, and nothing else holds.
	PolicyOnly bool
	// Approvals are those that count for this digest.
	Approvals []Approval
	// Authors lists the logins of the author and the pushers, whom Rules.Self limits.
	Authors    []string
	Rejections []Rejection
	// Refusals are oldest first.
	Refusals []Refusal
}

// A Need is what the repository's policy, or the floor, asks for.
type Need struct {
	OfFloor bool
	Rules   policy.Approval
	// Approvals are those that count for it.
	Approvals []Approval
	Met       bool
}

// An Approval is one person's.
type Approval struct {
	Login  string
	Method policy.Method
	At     time.Time // optional
}

// A Rejection is one person's no to these changes or, if IsEarlier, to what the pull request had before.
type Rejection struct {
	Login     string
	Method    policy.Method
	At        time.Time // optional
	Note      string    // optional
	IsEarlier bool
}

// A Refusal is an attempt to approve, revoke or reject that did not count.
type Refusal struct {
	Login  string
	Method policy.Method
	Reason string
	At     time.Time // optional
}

// A Page is a check run's output, within the limits of one request to GitHub.
type Page struct {
	// Title is plain text. Summary and Text are Markdown, and Text may be empty.
	Title, Summary, Text string
	Annotations          []Annotation
	Buttons              []Button
}

// An Annotation marks a line. GitHub shows its texts as they are, not as Markdown.
type Annotation struct {
	Path string
	// Line is both the start and the end line, and at least 1.
	Line int
	// Level is "failure", "warning" or "notice".
	Level   string
	Title   string
	Message string
}

// A Button is a check run's action.
type Button struct {
	Label, Description, Identifier string
}

// What GitHub sends back when a button is pressed.
const (
	ApproveIdentifier = "approve"
	RejectIdentifier  = "reject"
)
