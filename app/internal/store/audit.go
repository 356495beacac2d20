package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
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
	// Action is "decide", with a gate.State as Outcome; a gate.Kind, with a gate.Outcome; or
	// "clear", "merge", "deploy" or "run", with what became of the tip, pull request, deploy or workflow run.
	Action, Outcome string
	Method          string
	ActorID         int64
	ActorLogin      string
	Reason          string
}

// ActEntry describes a settled act.
func ActEntry(crossing gate.Crossing, act gate.Act) Entry {
	return Entry{
		RepoID: crossing.Repo.ID, RepoName: crossing.Repo.Name, Subject: crossing.Subject, Head: crossing.Head,
		Target: act.Target, Digest: act.Digest, Action: string(act.Kind), Outcome: string(act.Outcome),
		Method: string(act.Method), ActorID: act.Actor.ID, ActorLogin: act.Actor.Login, Reason: act.Reason,
	}
}

// Audit appends an entry that accompanies no other change to the store.
func (s *Store) Audit(ctx context.Context, e Entry) error {
	return sqldb.Wrap("write audit log", s.db.TransactIn(ctx, e.RepoID, func(tx *sqldb.Tx) error { return s.audit(ctx, tx, e) }))
}

const auditColumns = `recorded_at, repo_id, repo_name, subject, head, target, digest, action, outcome, method, actor_id, actor_login, reason`

// audit appends an entry, and copies it to the server's log, unless tx is rolled back.
func (s *Store) audit(ctx context.Context, tx *sqldb.Tx, e Entry) error {
	e.At = s.now().Truncate(time.Millisecond).UTC()
	err := tx.QueryRow(ctx, `INSERT INTO audit (`+auditColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING seq`,
		e.At.UnixMilli(), e.RepoID, e.RepoName, e.Subject, e.Head, e.Target, e.Digest,
		e.Action, e.Outcome, e.Method, e.ActorID, e.ActorLogin, e.Reason).Scan(&e.Seq)
	if err == nil {
		tx.AfterCommit(func() { s.logEntry(ctx, e) })
	}
	return err
}

// logEntry uses the names that docs/audit-log.md lists.
func (s *Store) logEntry(ctx context.Context, e Entry) {
	s.log.InfoContext(ctx, "audit", "seq", e.Seq, "at", e.At, "repo_id", e.RepoID, "repo", e.RepoName,
		"subject", e.Subject, "head", e.Head, "target", e.Target, "digest", e.Digest, "action", e.Action, "outcome", e.Outcome,
		"method", e.Method, "actor_id", e.ActorID, "actor", e.ActorLogin, "reason", e.Reason)
}

const selectAudit = `SELECT seq, ` + auditColumns + ` FROM audit `

func (e *Entry) fields() []any {
	return []any{
		&e.Seq, (*instant)(&e.At), &e.RepoID, &e.RepoName, &e.Subject, &e.Head, &e.Target, &e.Digest,
		&e.Action, &e.Outcome, &e.Method, &e.ActorID, &e.ActorLogin, &e.Reason,
	}
}
