package store

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors"
)

// An Entry is a row of the audit log, which the database lets no statement change or delete.
type Entry struct {
	// Seq and At are set by the store.
	Seq      int64
	At       time.Time
	RepoID   int64
	RepoName string
	Subject  gate.Subject
	Head     string
	Target   string
	Digest   string
	// Action is "decide", with a gate.State as Outcome; a gate.Verb, with a gate.Outcome; or
	// "clear", "merge", "deploy" or "run", with what became of the tip, pull request, deploy or workflow run; or "passkey", with its PasskeyState.
	Action, Outcome string
	Method          string
	ActorID         int64
	ActorLogin      string
	Reason          string
	// Author is the login of the pull request's author, or else of the first who is known to have pushed.
	Author string `json:",omitempty"`
	// Approvers are the logins of those whose approvals a release counts.
	Approvers []string `json:",omitempty"`
	// BySelf is true if the actor, or one of the approvers, is the author or a pusher.
	BySelf bool `json:",omitempty"`
	// Gist is set by the store: from Report, which is then kept, or else from the one that it has kept for Digest.
	Gist
	Report *detectors.Report `json:"-"`
}

// EntryOn begins an entry about a crossing.
func EntryOn(c gate.Crossing, action, outcome string) Entry {
	return Entry{RepoID: c.Repo.ID, RepoName: c.Repo.Name, Subject: c.Subject, Head: c.Head, Target: c.Target, Author: c.Author.Login, Action: action, Outcome: outcome}
}

// ActEntry describes a settled act.
func ActEntry(c gate.Crossing, act gate.Act) Entry {
	e := EntryOn(c, string(act.Verb), string(act.Outcome))
	e.Target, e.Digest, e.Method, e.ActorID, e.ActorLogin, e.Reason = act.Target, act.Digest, string(act.Method), act.Actor.ID, act.Actor.Login, cmp.Or(act.Reason, act.Note)
	return e
}

// Audit appends an entry that accompanies no other change to the store.
func (s *Store) Audit(ctx context.Context, e Entry) error {
	return sqldb.Wrap("write audit log", s.db.TransactIn(ctx, e.RepoID, func(tx *sqldb.Tx) error { return s.audit(ctx, tx, e) }))
}

const auditColumns = `recorded_at, repo_id, repo_name, subject, head, target, digest, action, outcome, method, actor_id, actor_login, reason,
	author, by_self, approvers, severity, gains, paths`

// audit appends an entry, and copies it to the server's log, unless tx is rolled back.
func (s *Store) audit(ctx context.Context, tx *sqldb.Tx, e Entry) (err error) {
	if e.At = s.now().Truncate(time.Millisecond).UTC(); e.Digest != "" {
		if e.Gist, err = saveReport(ctx, tx, e.RepoID, e.Digest, e.Report); err != nil {
			return err
		}
	}
	err = tx.QueryRow(ctx, `INSERT INTO audit (`+auditColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19) RETURNING seq`,
		e.At.UnixMilli(), e.RepoID, e.RepoName, e.Subject, e.Head, e.Target, e.Digest, e.Action, e.Outcome, e.Method, e.ActorID, e.ActorLogin, e.Reason,
		e.Author, e.BySelf, asJSON(&e.Approvers), e.Severity, asJSON(&e.Gains), asJSON(&e.Paths)).Scan(&e.Seq)
	if err == nil {
		err = tx.Exec(ctx, `INSERT INTO audit_names (repo_id, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`, e.RepoID, e.RepoName)
	}
	for _, tag := range e.tags() {
		if err == nil {
			err = tx.Exec(ctx, `INSERT INTO audit_tags (kind, value, seq) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
				tag.list, sqldb.Indexable(strings.ToLower(tag.value)), e.Seq)
		}
	}
	if err == nil {
		tx.AfterCommit(func() { s.logEntry(ctx, e) })
	}
	return err
}

// A tag lets an entry be found by one item of its lists.
type tag struct{ list, value string }

func (e Entry) tags() (tags []tag) {
	for _, login := range append([]string{e.ActorLogin}, e.Approvers...) {
		if login != "" {
			tags = append(tags, tag{"person", login})
		}
	}
	for _, path := range e.Paths {
		tags = append(tags, tag{"path", path})
	}
	for _, gain := range e.Gains {
		tags = append(tags, tag{"gain/" + gain.Kind, gain.Name})
	}
	return tags
}

// logEntry uses the names that docs/audit-log.md lists.
func (s *Store) logEntry(ctx context.Context, e Entry) {
	s.log.InfoContext(ctx, "audit", "seq", e.Seq, "at", e.At, "repo_id", e.RepoID, "repo", e.RepoName,
		"subject", e.Subject, "head", e.Head, "target", e.Target, "digest", e.Digest, "action", e.Action, "outcome", e.Outcome,
		"method", e.Method, "actor_id", e.ActorID, "actor", e.ActorLogin, "reason", e.Reason,
		"author", e.Author, "self", e.BySelf, "approvers", e.Approvers, "severity", e.Severity, "gains", e.Gains, "paths", e.Paths)
}

const selectAudit = `SELECT seq, ` + auditColumns + ` FROM audit `

func (e *Entry) fields() []any {
	return []any{
		&e.Seq, (*instant)(&e.At), &e.RepoID, &e.RepoName, &e.Subject, &e.Head, &e.Target, &e.Digest,
		&e.Action, &e.Outcome, &e.Method, &e.ActorID, &e.ActorLogin, &e.Reason,
		&e.Author, &e.BySelf, asJSON(&e.Approvers), &e.Severity, asJSON(&e.Gains), asJSON(&e.Paths),
	}
}
