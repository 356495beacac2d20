package store

import (
	"context"
	"errors"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// AddAct appends and audits an act that was observed and not delivered, unless it is already there.
func (s *Store) AddAct(ctx context.Context, crossing gate.Crossing, act gate.Act) error {
	act.Outcome, act.Target = gate.Accepted, crossing.Target
	return sqldb.Wrap("store act", s.db.TransactIn(ctx, crossing.Repo.ID, func(tx *sqldb.Tx) error {
		if added, err := addAct(ctx, tx, crossing.Repo.ID, crossing.Subject, act); err != nil || !added {
			return err
		}
		return s.audit(ctx, tx, ActEntry(crossing, act))
	}))
}

func addAct(ctx context.Context, tx *sqldb.Tx, repo int64, subject gate.Subject, act gate.Act) (added bool, err error) {
	var at int64
	if !act.At.IsZero() {
		at = act.At.UnixMilli()
	}
	return tx.Change(ctx, `
		INSERT INTO acts (repo_id, subject, kind, method, ref, claim, base, actor_id, actor_login, actor_human, made_at, outcome, note)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT DO NOTHING`,
		repo, subject, act.Verb, act.Method, act.Ref, sqldb.Indexable(act.Claim), act.Base, act.Actor.ID, act.Actor.Login, act.Actor.Human, at, act.Outcome, act.Note)
}

// History returns the acts on a subject in the order in which they arrived.
func (s *Store) History(ctx context.Context, repo int64, subject gate.Subject) (gate.History, error) {
	fields := func(a *gate.Act) []any {
		return []any{
			&a.Seq, &a.Verb, &a.Method, &a.Ref, &a.Claim, &a.Base, &a.Actor.ID, &a.Actor.Login, &a.Actor.Human, (*instant)(&a.At),
			&a.Outcome, &a.Reason, &a.Target, &a.Digest, (*words)(&a.Findings), &a.Note,
		}
	}
	acts, err := sqldb.All(ctx, s.db, fields, `
		SELECT seq, kind, method, ref, claim, base, actor_id, actor_login, actor_human, made_at,
		       outcome, reason, target, digest, findings, note
		FROM acts WHERE repo_id = $1 AND subject = $2 ORDER BY seq`, repo, subject)
	return acts, sqldb.Wrap("read acts", err)
}

// LastAct returns the Seq of a repository's latest act, or 0. It is the Mark of whatever is shown now.
func (s *Store) LastAct(ctx context.Context, repo int64) (seq int64, err error) {
	err = s.db.QueryRow(ctx, `SELECT COALESCE(MAX(seq), 0) FROM acts WHERE repo_id = $1`, repo).Scan(&seq)
	return seq, sqldb.Wrap("read acts", err)
}

// ActedOn returns the subjects that are at some commit, and have an accepted approval or an act that is not settled.
func (s *Store) ActedOn(ctx context.Context, repo int64) ([]gate.Subject, error) {
	subjects, err := sqldb.Column[gate.Subject](ctx, s.db, `
		SELECT DISTINCT subject FROM heads JOIN acts USING (repo_id, subject)
		WHERE repo_id = $1 AND (outcome = $2 OR outcome = $3 AND kind = $4) ORDER BY subject`, repo, gate.Pending, gate.Accepted, gate.Approve)
	return subjects, sqldb.Wrap("read acts", err)
}

// A Settlement is a pending act with its outcome.
type Settlement struct {
	Crossing gate.Crossing
	Act      gate.Act
	// Rejects and Lifts are the rejections that it makes and ends.
	Rejects, Lifts []gate.Rejection
	Entry          Entry
}

// Settle stores the outcome of a pending act and audits it. It is an error if another job has
// settled the act meanwhile: that outcome stands, and the caller must read it.
func (s *Store) Settle(ctx context.Context, settled Settlement) error {
	crossing, act := settled.Crossing, settled.Act
	return sqldb.Wrap("store outcome", s.db.TransactIn(ctx, crossing.Repo.ID, func(tx *sqldb.Tx) error {
		changed, err := tx.Change(ctx, `
			UPDATE acts SET outcome = $1, reason = $2, source = $3, target = $4, digest = $5, findings = $6
			WHERE seq = $7 AND outcome = $8`,
			act.Outcome, act.Reason, crossing.Source, act.Target, act.Digest, strings.Join(act.Findings, " "), act.Seq, gate.Pending)
		switch {
		case err != nil:
			return err
		case !changed:
			return errors.New("another job has settled the act")
		case act.Outcome == gate.Ignored:
			return nil
		}
		if err := s.changeRejections(ctx, tx, settled); err != nil {
			return err
		}
		return s.audit(ctx, tx, settled.Entry)
	}))
}

// HandOver gives a branch's approvals for one target to its pull request, and the rejections that are yet to be settled.
// Approvals from before the branch was last deleted stay behind.
func (s *Store) HandOver(ctx context.Context, repo int64, branch, pull gate.Subject, target string) error {
	return sqldb.Wrap("hand over approvals", s.db.ExecIn(ctx, repo, `
		UPDATE acts SET subject = $3
		WHERE repo_id = $1 AND subject = $2 AND (kind = $8 AND outcome = $6 OR kind = $4 AND (target = $5 OR outcome = $6)
			AND seq > (SELECT COALESCE(MAX(seq), 0) FROM acts WHERE repo_id = $1 AND subject = $2 AND kind = $7))`,
		repo, branch, pull, gate.Approve, target, gate.Pending, gate.Close, gate.Reject))
}
