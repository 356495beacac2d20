package gate

import (
	"strconv"
	"strings"
)

// A Deploy names what one approval of a deploy is for.
type Deploy struct {
	Head string
	// Attempt is "RUN.ATTEMPT" where the run itself is in question, and empty where only its commit is.
	Attempt     string
	Environment string
}

// Run returns the id in Attempt, or 0.
func (d Deploy) Run() int64 {
	run, _, _ := strings.Cut(d.Attempt, ".")
	id, _ := strconv.ParseInt(run, 10, 64)
	return id
}

// Subject returns the subject for a deploy.
func (d Deploy) Subject() Subject {
	return NewSubject(DeployKind, d.Head+":"+d.Attempt+":"+d.Environment)
}

// Deploy returns the zero Deploy for a subject that is no deploy.
func (s Subject) Deploy() (d Deploy) {
	if kind, key := s.Split(); kind == DeployKind {
		d.Head, key, _ = strings.Cut(key, ":")
		d.Attempt, d.Environment, _ = strings.Cut(key, ":")
	}
	return d
}

// An Insistence is why a deploy needs approval even if nothing in its commit holds. The zero value is none.
type Insistence struct {
	Cause Cause
	// About is the branch or the event that the cause speaks of.
	About string
}

// Insists reports whether there is a cause.
func (i Insistence) Insists() bool { return i.Cause != "" }

// A Cause is a kind of Insistence.
type Cause string

// The causes. Their values are stored data.
const (
	// AlwaysWaits rests on `deploy.always`, and so binds only a policy that lists the environment there.
	AlwaysWaits         Cause = "always"
	CommitIsHeld        Cause = "commit-held"
	RunIsUnread         Cause = "run-unread"
	RunMayDeployAnother Cause = "other-commit"
	// RunWasInQuestion is for a run that had a cause, and waits no more.
	RunWasInQuestion Cause = "run"
	PullIsUnknown    Cause = "pull-unknown"
	BaseIsGone       Cause = "base-gone"
	BaseIsHeld       Cause = "base-held"
	// Recorded is for one that was stored as a sentence, which is About.
	Recorded Cause = "recorded"
)
