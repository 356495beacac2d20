package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// AddAct appends and audits an act that was observed and not delivered, unless it is already there.
func (s *Store) AddAct(ctx context.Context, crossing gate.Crossing, act gate.Act) error {
	act.Outcome, act.Target = gate.Accepted, crossing.Target
	return wrap("store act", s.transactIn(ctx, crossing.Repo.ID, func(tx *sql.Tx) error {
		if added, err := addAct(ctx, tx, crossing.Repo.ID, crossing.Subject, act); err != nil || !added {
			return err
		}
		return s.audit(ctx, tx, ActEntry(crossing, act))
	}))
}

func addAct(ctx context.Context, tx *sql.Tx, repo int64, subject gate.Subject, act gate.Act) (added bool, err error) {
	var at int64
	if !act.At.IsZero() {
		at = act.At.UnixMilli()
	}
	return changedRow(tx.ExecContext(ctx, `
		INSERT INTO acts (repo_id, subject, kind, method, ref, claim, base, actor_id, actor_login, actor_human, made_at, outcome)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING`,
		repo, subject, act.Kind, act.Method, act.Ref, indexable(act.Claim), act.Base, act.Actor.ID, act.Actor.Login, act.Actor.Human, at, act.Outcome))
}

func changedRow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// History returns the acts on a subject in the order in which they arrived.
func (s *Store) History(ctx context.Context, repo int64, subject gate.Subject) (gate.History, error) {
	rows, err := s.db.QueryContext(ctx, `
		SELECT seq, kind, method, ref, claim, base, actor_id, actor_login, actor_human, made_at,
		       outcome, reason, target, digest, findings
		FROM acts WHERE repo_id = $1 AND subject = $2 ORDER BY seq`, repo, subject)
	if err != nil {
		return nil, wrap("read acts", err)
	}
	acts, err := collect(rows, func(a *gate.Act) error {
		var at int64
		err := rows.Scan(&a.Seq, &a.Kind, &a.Method, &a.Ref, &a.Claim, &a.Base, &a.Actor.ID, &a.Actor.Login, &a.Actor.Human, &at,
			&a.Outcome, &a.Reason, &a.Target, &a.Digest, (*words)(&a.Findings))
		if at != 0 {
			a.At = time.UnixMilli(at).UTC()
		}
		return err
	})
	return acts, wrap("read acts", err)
}

// Settle stores the outcome of a pending act and audits it. It is an error if another job has
// settled the act meanwhile: that outcome stands, and the caller must read it.
func (s *Store) Settle(ctx context.Context, crossing gate.Crossing, act gate.Act) error {
	return wrap("store outcome", s.transactIn(ctx, crossing.Repo.ID, func(tx *sql.Tx) error {
		changed, err := changedRow(tx.ExecContext(ctx, `
			UPDATE acts SET outcome = $1, reason = $2, source = $3, target = $4, digest = $5, findings = $6
			WHERE seq = $7 AND outcome = $8`,
			act.Outcome, act.Reason, crossing.Source, act.Target, act.Digest, strings.Join(act.Findings, " "), act.Seq, gate.Pending))
		switch {
		case err != nil:
			return err
		case !changed:
			return errors.New("another job has settled the act")
		case act.Outcome == gate.Ignored:
			return nil
		}
		return s.audit(ctx, tx, ActEntry(crossing, act))
	}))
}

// Adopt hands a branch's approvals for one target to its pull request, and reports whether there were any.
// Those from before the branch was last deleted stay behind.
func (s *Store) Adopt(ctx context.Context, repo int64, branch, pull gate.Subject, target string) (bool, error) {
	if acted, err := s.db.anyRow(ctx, `FROM acts WHERE repo_id = $1 AND subject = $2`, repo, branch); err != nil || !acted {
		return false, wrap("hand over approvals", err)
	}
	moved, err := changedRow(s.db.execIn(ctx, repo, `
		UPDATE acts SET subject = $3
		WHERE repo_id = $1 AND subject = $2 AND kind = $4 AND (target = $5 OR outcome = $6)
		AND seq > (SELECT COALESCE(MAX(seq), 0) FROM acts WHERE repo_id = $1 AND subject = $2 AND kind = $7)`,
		repo, branch, pull, gate.Approve, target, gate.Pending, gate.Close))
	return moved, wrap("hand over approvals", err)
}
