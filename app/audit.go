package app

import (
	"context"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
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
	Since, Until time.Time
}

// ReadAudit calls each for the selected entries of a server's database, oldest first, and stops at
// its first error. It only reads, and the server may be running.
func ReadAudit(ctx context.Context, database string, filter AuditFilter, each func(AuditEntry) error) error {
	db, err := openReader(ctx, database, filter.Repo)
	if err != nil {
		return err
	}
	defer db.Close()
	text := detectors.Printable
	return db.Entries(ctx, store.Filter(filter), func(e store.Entry) error {
		return each(AuditEntry{
			Seq: e.Seq, At: e.At, RepoID: e.RepoID, Repo: text(e.RepoName), Subject: text(string(e.Subject)),
			Head: text(e.Head), Target: text(e.Target), Digest: text(e.Digest), Action: text(e.Action), Outcome: text(e.Outcome),
			Method: text(e.Method), ActorID: e.ActorID, Actor: text(e.ActorLogin), Reason: text(e.Reason),
		})
	})
}

// A Pending is a crossing or a deploy that waits. docs/audit-log.md describes the fields.
// Its text has been through detectors.Printable.
type Pending struct {
	Since   time.Time `json:"since,omitzero"`
	Repo    string    `json:"repo"`
	Subject string    `json:"subject"`
	Head    string    `json:"head"`
	Target  string    `json:"target"`
	State   string    `json:"state"`
	URL     string    `json:"url"`
}

// ReadPending returns what waits according to a server's database: crossings and then deploys, each
// oldest first. repo is optional, and as in an AuditFilter. It only reads, and the server may be running.
func ReadPending(ctx context.Context, database, repo string) ([]Pending, error) {
	db, err := openReader(ctx, database, repo)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	holds, err := db.Holds(ctx, repo)
	if err != nil {
		return nil, err
	}
	runs, err := db.WaitingRuns(ctx, repo)
	if err != nil {
		return nil, err
	}
	text := detectors.Printable
	var all []Pending
	for _, h := range holds {
		link := fmt.Sprint(h.RepoURL, "/runs/", h.CheckRun)
		if h.CheckRun == 0 {
			link = h.RepoURL + "/commit/" + h.Head
		}
		all = append(all, Pending{
			Since: h.Since, Repo: text(h.RepoName), Subject: text(string(h.Subject)), Head: text(h.Head),
			Target: text(h.Target), State: text(string(h.State)), URL: text(link),
		})
	}
	for _, r := range runs {
		all = append(all, Pending{
			Repo: text(r.RepoName), Subject: gate.DeployKind, Head: text(r.Head),
			Target: text(r.Environment), State: "waiting", URL: text(fmt.Sprint(r.RepoURL, "/actions/runs/", r.Run)),
		})
	}
	return all, nil
}

// openReader first refuses a repo that could match nothing, since no rows would read as an answer.
func openReader(ctx context.Context, database, repo string) (*store.Reader, error) {
	if _, err := parseTarget(repo, 0); err != nil && repo != "" {
		return nil, err
	}
	db, err := store.OpenReader(ctx, database)
	if err != nil {
		return nil, fmt.Errorf("%w; --database or HOLDGATE_DATABASE names the server's database", err)
	}
	return db, nil
}
