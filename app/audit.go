package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// An AuditEntry is a row of the audit log. docs/audit-log.md describes the fields.
// Its text has been through detectors.Printable.
type AuditEntry struct {
	Seq     int64     `json:"seq"`
	At      time.Time `json:"at"`
	RepoID  int64     `json:"repo_id"`
	Repo    string    `json:"repo"`
	Subject string    `json:"subject"`
	Head    string    `json:"head"`
	Target  string    `json:"target"`
	Digest  string    `json:"digest"`
	Action  string    `json:"action"`
	Outcome string    `json:"outcome"`
	Method  string    `json:"method"`
	ActorID int64     `json:"actor_id"`
	Actor   string    `json:"actor"`
	Reason  string    `json:"reason"`

	// The rest is empty in an entry that an earlier version wrote.
	Author    string                 `json:"author"`
	Self      bool                   `json:"self"`
	Approvers List[string]           `json:"approvers"`
	Severity  detectors.Severity     `json:"severity"`
	Gains     List[detectors.Access] `json:"gains"`
	Paths     List[string]           `json:"paths"`
}

// An AuditFilter selects the entries that meet all of its fields which are set. Letter case is ignored.
type AuditFilter struct {
	// Repo is "owner" or "owner/name", now or before a rename.
	Repo string
	// PullRequest also selects the pushes, runs and deploys of its commits, and its merge groups.
	PullRequest int
	// Person is a login, and selects what they did and the verdicts that count their approval.
	Person string
	// Since is included, and Until is not.
	Since, Until    time.Time
	Action, Outcome string
	// Severity also selects the worse ones.
	Severity detectors.Severity
	// Gain may leave out the name.
	Gain detectors.Access
	// Path is a file, a folder or a glob, as under a policy's `hold`.
	Path string
	// Self selects what an author or a pusher did to their own change, and the verdicts that count it.
	Self bool
}

// ReadAudit calls each for the selected entries of a server's database, oldest first, and stops at
// its first error. It only reads, and the server may be running.
func ReadAudit(ctx context.Context, database string, filter AuditFilter, each func(AuditEntry) error) error {
	db, selection, err := openSelection(ctx, database, filter)
	if err != nil {
		return err
	}
	defer db.Close()
	text := detectors.Printable
	return db.Entries(ctx, selection, func(e store.Entry) error {
		return each(AuditEntry{
			Seq: e.Seq, At: e.At, RepoID: e.RepoID, Repo: text(e.RepoName), Subject: text(string(e.Subject)),
			Head: text(e.Head), Target: text(e.Target), Digest: text(e.Digest), Action: text(e.Action), Outcome: text(e.Outcome),
			Method: text(e.Method), ActorID: e.ActorID, Actor: text(e.ActorLogin), Reason: text(e.Reason),
			Author: text(e.Author), Self: e.BySelf, Approvers: printableList(e.Approvers), Severity: e.Severity, Gains: listOf(e.Gains), Paths: listOf(e.Paths),
		})
	})
}

// openSelection first refuses a filter that could match nothing, since no rows would read as an answer.
func openSelection(ctx context.Context, database string, f AuditFilter) (*store.Reader, store.Filter, error) {
	selection, err := store.Filter{
		PullRequest: f.PullRequest, Person: f.Person, Since: f.Since, Until: f.Until,
		Action: f.Action, Outcome: f.Outcome, Severity: f.Severity, Gain: f.Gain, Path: f.Path, Self: f.Self,
	}.Checked()
	if err == nil && f.Repo != "" {
		_, err = parseTarget(f.Repo, 0)
	}
	if err != nil {
		return nil, selection, err
	}
	db, err := store.OpenReader(ctx, database)
	if err != nil {
		return nil, selection, explainDatabase(err)
	}
	if selection.Repos, err = db.ReposNamed(ctx, f.Repo); err != nil {
		return nil, selection, errors.Join(err, db.Close())
	}
	return db, selection, nil
}

func explainDatabase(err error) error {
	return fmt.Errorf("%w; --database or HOLDGATE_DATABASE names the server's database", err)
}
