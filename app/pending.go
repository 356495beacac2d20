package app

import (
	"context"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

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

	Title     string             `json:"title"`
	Author    string             `json:"author"`
	Severity  detectors.Severity `json:"severity"`
	Approvers List[string]       `json:"approvers"`
	// RejectedBy are those whose rejections keep it held.
	RejectedBy List[string] `json:"rejected_by"`
}

// ReadPending returns what waits according to a server's database: crossings and then deploys, each
// oldest first. repo is optional, and as in an AuditFilter. It only reads, and the server may be running.
func ReadPending(ctx context.Context, database, repo string) ([]Pending, error) {
	db, selection, err := openSelection(ctx, database, AuditFilter{Repo: repo})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	waiting, err := db.Waiting(ctx, selection.Repos)
	if err != nil {
		return nil, err
	}
	text := detectors.Printable
	var all []Pending
	for _, h := range waiting.Holds {
		if h.Subject.Kind() == gate.DeployKind {
			continue // it is listed by its runs
		}
		all = append(all, Pending{
			Since: h.Since, Repo: text(h.RepoName), Subject: text(string(h.Subject)), Head: text(h.Head),
			Target: text(h.Target), State: text(string(h.State)), URL: text(h.Link()),
		}.with(h.Details))
	}
	for _, r := range waiting.Runs {
		p := Pending{
			Repo: text(r.RepoName), Subject: gate.DeployKind, Head: text(r.Head),
			Target: text(r.Environment), State: "waiting", URL: text(fmt.Sprint(r.RepoURL, "/actions/runs/", r.Run)),
		}
		if i := waiting.HoldOf(r); i >= 0 {
			p = p.with(waiting.Holds[i].Details)
		}
		all = append(all, p)
	}
	return all, nil
}

func (p Pending) with(d *store.HoldDetails) Pending {
	if d == nil {
		return p
	}
	p.Title, p.Author, p.Severity = d.Title, detectors.Printable(d.Author), d.Severity
	p.Approvers, p.RejectedBy = printableList(d.Approvers()), printableList(d.RejectedBy())
	return p
}
