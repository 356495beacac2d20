package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Head says that a subject may have a say in the checks of a commit.
type Head struct {
	Subject gate.Subject
	Commit  string
	// IsBlank is true if nothing has been published or done at the commit.
	IsBlank bool
	// IsJudged is true once the subject has had a verdict there.
	IsJudged bool
	// named changes with every delivery that says so.
	named int64
}

// NamedAt returns when a delivery last said that the subject is at the commit.
func (h Head) NamedAt() time.Time { return time.UnixMicro(h.named).UTC() }

// IsAwaited reports whether that was just now, and the subject has yet to be seen there.
func (h Head) IsAwaited(now time.Time) bool { return !h.IsJudged && now.Sub(h.NamedAt()) < time.Minute }

// nameHead stores what a delivery says of its subject's head.
func nameHead(ctx context.Context, tx *sqldb.Tx, job Job) error {
	return tx.Exec(ctx, `
		INSERT INTO heads (repo_id, head, subject, named) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo_id, head, subject) DO UPDATE SET named = CASE WHEN $4 > heads.named THEN $4 ELSE heads.named + 1 END`,
		job.Repo.ID, job.Head, job.Subject, max(job.Received.UnixMicro(), 1))
}

// AddHead notes that a subject has been found at a commit.
func (s *Store) AddHead(ctx context.Context, repo int64, head string, subject gate.Subject) error {
	known, err := sqldb.Exists(ctx, s.db, `FROM heads WHERE repo_id = $1 AND head = $2 AND subject = $3`, repo, head, subject)
	if err == nil && !known {
		err = s.db.ExecIn(ctx, repo, `INSERT INTO heads (repo_id, head, subject) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, repo, head, subject)
	}
	return sqldb.Wrap("store head", err)
}

// RemoveHead notes that a subject has left a commit, and that the commit's checks show it.
// It does nothing if a delivery has brought the subject back since h was read.
func (s *Store) RemoveHead(ctx context.Context, repo int64, h Head) error {
	err := s.db.ExecIn(ctx, repo, `DELETE FROM heads WHERE repo_id = $1 AND head = $2 AND subject = $3 AND named = $4`, repo, h.Commit, h.Subject, h.named)
	return sqldb.Wrap("remove head", err)
}

const selectHeads = `
	SELECT subject, head, named, route <> '',
		NOT EXISTS (SELECT 1 FROM runs WHERE repo_id = h.repo_id AND head = h.head)
		AND NOT EXISTS (SELECT 1 FROM deploys WHERE repo_id = h.repo_id AND head = h.head)
		AND NOT EXISTS (SELECT 1 FROM cancellations WHERE repo_id = h.repo_id AND head = h.head)
	FROM heads h WHERE repo_id = $1 AND `

func (h *Head) fields() []any { return []any{&h.Subject, &h.Commit, &h.named, &h.IsJudged, &h.IsBlank} }

// Heads returns those of a subject, the latest to be named first.
func (s *Store) Heads(ctx context.Context, repo int64, subject gate.Subject) ([]Head, error) {
	heads, err := sqldb.All(ctx, s.db, (*Head).fields, selectHeads+`subject = $2 ORDER BY named DESC, head`, repo, subject)
	return heads, sqldb.Wrap("read heads", err)
}

// HeadsAt returns those of a commit, by subject.
func (s *Store) HeadsAt(ctx context.Context, repo int64, commit string) ([]Head, error) {
	heads, err := sqldb.All(ctx, s.db, (*Head).fields, selectHeads+`head = $2 ORDER BY subject`, repo, commit)
	return heads, sqldb.Wrap("read heads", err)
}
