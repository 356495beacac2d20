package queue

import (
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Job asks for the checks of a subject, or of a commit, to be brought up to date.
// Jobs outlive restarts and upgrades, so their JSON is stored data.
type Job struct {
	Delivery string       `json:"delivery"`
	Repo     gate.Repo    `json:"repo"`
	Subject  gate.Subject `json:"subject,omitempty"`
	// Head is the commit that the event spoke of, if any.
	Head string `json:"head,omitempty"`
	// Republish asks for a new check run even if it would say the same as the last.
	Republish bool `json:"republish,omitempty"`
	// Runs says that something has happened to the workflow runs of Head.
	Runs bool `json:"runs,omitempty"`
	// Run is a workflow run that waits to deploy. Its own commit takes the place of Head.
	Run int64 `json:"run,omitempty"`
	// Stray is GitHub's id for a run of ours on Head, named Check, that may have landed after a newer one.
	Stray int64  `json:"stray,omitempty"`
	Check string `json:"check,omitempty"`
	// Looks counts the earlier jobs of this delivery to which GitHub did not yet show the subject at Head.
	Looks int `json:"looks,omitempty"`
	// Seen is where it showed the subject instead.
	Seen string `json:"seen,omitempty"`
	// Crashes is how often the server has died while it ran this job. The queue sets it when it hands the job over.
	Crashes int `json:"-"`
	// IsHopeless is set with Crashes, once the job is to do no more than say that it cannot be done.
	IsHopeless bool `json:"-"`
	// Task is set for work other than judging a commit.
	Task Task `json:"task,omitempty"`
	// Due is set by EnqueueAt and Pace, and for the jobs of a round. A job's age counts from then.
	Due time.Time `json:"due,omitzero"`
	// Paced is set by Pace, for a job that no one is waiting for.
	Paced bool `json:"paced,omitempty"`
	// Received is when the delivery that asked for the job was accepted, and is zero for the server's own jobs.
	Received time.Time `json:"received,omitzero"`
}

// Kind is the name under which the queue stores a Job.
func (Job) Kind() string { return "reconcile" }

// A Task is a job's work where that is not to judge a commit. To the queue it is only a name.
type Task string
