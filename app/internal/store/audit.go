package store

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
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
	return wrap("write audit log", s.transactIn(ctx, e.RepoID, func(tx *sql.Tx) error { return s.audit(ctx, tx, e) }))
}

const auditColumns = `recorded_at, repo_id, repo_name, subject, head, target, digest, action, outcome, method, actor_id, actor_login, reason`

// audit appends an entry within a transaction of transact's, which logs it after the commit.
func (s *Store) audit(ctx context.Context, tx *sql.Tx, e Entry) error {
	e.At = s.now().Truncate(time.Millisecond).UTC()
	err := tx.QueryRowContext(ctx, `INSERT INTO audit (`+auditColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING seq`,
		e.At.UnixMilli(), e.RepoID, e.RepoName, e.Subject, e.Head, e.Target, e.Digest,
		e.Action, e.Outcome, e.Method, e.ActorID, e.ActorLogin, e.Reason).Scan(&e.Seq)
	if err == nil {
		s.echo.add(tx, e)
	}
	return err
}

const selectAudit = `SELECT seq, ` + auditColumns + ` FROM audit `

func (e *Entry) scan(rows *sql.Rows) error {
	var at int64
	err := rows.Scan(&e.Seq, &at, &e.RepoID, &e.RepoName, &e.Subject, &e.Head, &e.Target, &e.Digest,
		&e.Action, &e.Outcome, &e.Method, &e.ActorID, &e.ActorLogin, &e.Reason)
	e.At = time.UnixMilli(at).UTC()
	return err
}

// AuditLog returns a repository's entries, oldest first.
func (s *Store) AuditLog(ctx context.Context, repo int64) ([]Entry, error) {
	rows, err := s.db.QueryContext(ctx, selectAudit+`WHERE repo_id = $1 ORDER BY seq`, repo)
	if err != nil {
		return nil, wrap("read audit log", err)
	}
	entries, err := collect(rows, func(e *Entry) error { return e.scan(rows) })
	return entries, wrap("read audit log", err)
}

// An auditEcho copies entries to the server's log, but never one that is rolled back.
type auditEcho struct {
	log *slog.Logger

	mu          sync.Mutex
	uncommitted map[*sql.Tx][]Entry
}

func newAuditEcho(log *slog.Logger) *auditEcho {
	return &auditEcho{log: log, uncommitted: map[*sql.Tx][]Entry{}}
}

func (a *auditEcho) add(tx *sql.Tx, e Entry) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.uncommitted[tx] = append(a.uncommitted[tx], e)
}

// take forgets a transaction, and returns its entries.
func (a *auditEcho) take(tx *sql.Tx) []Entry {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer delete(a.uncommitted, tx)
	return a.uncommitted[tx]
}

// print logs committed entries, under the names that docs/audit-log.md lists.
func (a *auditEcho) print(ctx context.Context, entries []Entry) {
	for _, e := range entries {
		a.log.InfoContext(ctx, "audit", "seq", e.Seq, "at", e.At, "repo_id", e.RepoID, "repo", e.RepoName,
			"subject", e.Subject, "head", e.Head, "target", e.Target, "digest", e.Digest, "action", e.Action, "outcome", e.Outcome,
			"method", e.Method, "actor_id", e.ActorID, "actor", e.ActorLogin, "reason", e.Reason)
	}
}
