package store

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// An Advance is a move of a branch's cleared tip.
type Advance struct {
	// From is empty for the first cleared tip.
	Branch, From, To string
	// Grounds are the verdict that allowed the move, as the audit log has it. It may have only a Reason.
	Grounds Entry
	// Spends is the subject whose approvals allowed the move, if any did. They end with it.
	Spends gate.Subject
}

// ErrMoved is returned, wrapped, if a cleared tip is no longer where the caller found it.
var ErrMoved = errors.New("another job has moved the cleared tip")

// Advance moves a cleared tip, audits that and queues a sweep and a job for each watcher. It takes no lock:
// of two jobs that start from one tip, the second gets ErrMoved.
func (s *Store) Advance(ctx context.Context, repo gate.Repo, a Advance) error {
	return sqldb.Wrap("advance "+a.Branch, s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		moved, err := tx.Change(ctx, `
			INSERT INTO branches (repo_id, branch, first_tip, cleared_tip) VALUES ($1, $2, $3, $3)
			ON CONFLICT (repo_id, branch) DO UPDATE SET cleared_tip = $3, first_tip = COALESCE(NULLIF(branches.first_tip, ''), $3)
			WHERE branches.cleared_tip = $4`, repo.ID, a.Branch, a.To, a.From)
		if err != nil {
			return err
		} else if !moved {
			return ErrMoved
		}
		err = tx.Exec(ctx, `INSERT INTO cleared (repo_id, head, branch, previous) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			repo.ID, a.To, a.Branch, a.From)
		if err == nil && a.Spends != "" {
			_, err = addAct(ctx, tx, repo.ID, a.Spends, gate.Act{Verb: gate.Close, Ref: rand.Text(), Outcome: gate.Accepted})
		}
		if err == nil && a.From != "" {
			e := EntryOn(gate.Crossing{Repo: repo, Subject: gate.PushSubject(a.Branch), Head: a.To, Target: a.Branch}, "clear", "advanced")
			e.Reason, e.Author, e.Approvers, e.BySelf = a.Grounds.Reason, a.Grounds.Author, a.Grounds.Approvers, a.Grounds.BySelf
			err = s.audit(ctx, tx, e)
		}
		if err == nil && a.From != "" {
			err = s.EnqueueIn(ctx, tx, SweepJob(repo, a.Branch))
		}
		if err != nil {
			return err
		}
		return s.wakeWatchers(ctx, tx, repo, a.Branch)
	}))
}

// Watch has a commit looked at again when a branch's cleared tip leaves the given one: at once, if it has already.
func (s *Store) Watch(ctx context.Context, repo gate.Repo, head, branch, cleared string) error {
	return sqldb.Wrap("watch "+branch, s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		still, err := sqldb.Exists(ctx, tx, `FROM branches WHERE repo_id = $1 AND branch = $2 AND cleared_tip = $3`, repo.ID, branch, cleared)
		if err != nil {
			return err
		} else if !still {
			return s.EnqueueIn(ctx, tx, Job{Repo: repo, Head: head})
		}
		return tx.Exec(ctx, `INSERT INTO watchers (repo_id, branch, head) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, repo.ID, branch, head)
	}))
}

// wakeWatchers queues a job for each commit that watches a branch, and ends the watch.
func (s *Store) wakeWatchers(ctx context.Context, tx *sqldb.Tx, repo gate.Repo, branch string) error {
	return s.enqueueHeads(ctx, tx, repo, `DELETE FROM watchers WHERE repo_id = $1 AND branch = $2 RETURNING head`, branch)
}
