package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Branch is what is known of one of a repository's own branches.
type Branch struct {
	// Seen is false if nothing is.
	Seen bool
	// Origin is where the branch was before the first push that was delivered. If that push created it, CreatedAs is its commit.
	Origin, CreatedAs string
	// First and Cleared are the first cleared tip and the present one. Only a protected branch has them.
	First, Cleared string
}

func addOrigin(ctx context.Context, tx *sql.Tx, repo int64, push Push, after string) error {
	if push.Before != "" {
		after = ""
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO branches (repo_id, branch, origin, created_as) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		repo, push.Branch, push.Before, after)
	return err
}

// Branch returns what is known of a branch.
func (s *Store) Branch(ctx context.Context, repo int64, name string) (Branch, error) {
	b := Branch{Seen: true}
	err := s.db.QueryRowContext(ctx, `SELECT origin, created_as, first_tip, cleared_tip FROM branches WHERE repo_id = $1 AND branch = $2`,
		repo, name).Scan(&b.Origin, &b.CreatedAs, &b.First, &b.Cleared)
	if errors.Is(err, sql.ErrNoRows) {
		return Branch{}, nil
	}
	return b, wrap("read branch", err)
}

// ForgetOrigin is for a branch that is not protected, so that it starts afresh if it ever is. A cleared tip is never forgotten.
func (s *Store) ForgetOrigin(ctx context.Context, repo int64, name string) error {
	_, err := s.db.execIn(ctx, repo, `DELETE FROM branches WHERE repo_id = $1 AND branch = $2 AND cleared_tip = ''`, repo, name)
	return wrap("forget branch", err)
}

// ClearedTips returns the present cleared tips of a repository's branches.
func (s *Store) ClearedTips(ctx context.Context, repo int64) ([]string, error) {
	tips, err := column[string](s.db.QueryContext(ctx,
		`SELECT cleared_tip FROM branches WHERE repo_id = $1 AND cleared_tip <> '' ORDER BY branch`, repo))
	return tips, wrap("read cleared tips", err)
}

// ClearedOn returns, for each branch whose cleared tip a commit has been, the cleared tip before it or "".
func (s *Store) ClearedOn(ctx context.Context, repo int64, commit string) (map[string]string, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT branch, previous FROM cleared WHERE repo_id = $1 AND head = $2`, repo, commit)
	if err != nil {
		return nil, wrap("read cleared commits", err)
	}
	advances, err := collect(rows, func(a *Advance) error { return rows.Scan(&a.Branch, &a.From) })
	previous := map[string]string{}
	for _, a := range advances {
		previous[a.Branch] = a.From
	}
	return previous, wrap("read cleared commits", err)
}

// An Advance is a move of a branch's cleared tip.
type Advance struct {
	// From is empty for the first cleared tip.
	Branch, From, To string
	Reason           string
	// Spends is the subject whose approvals allowed the move, if any did. They end with it.
	Spends gate.Subject
}

// ErrMoved is returned, wrapped, if a cleared tip is no longer where the caller found it.
var ErrMoved = errors.New("another job has moved the cleared tip")

// Advance moves a cleared tip, audits that and queues a sweep and a job for each watcher. It takes no lock:
// of two jobs that start from one tip, the second gets ErrMoved.
func (s *Store) Advance(ctx context.Context, repo gate.Repo, a Advance) error {
	return wrap("advance "+a.Branch, s.transactIn(ctx, repo.ID, func(tx *sql.Tx) error {
		moved, err := changedRow(tx.ExecContext(ctx, `
			INSERT INTO branches (repo_id, branch, first_tip, cleared_tip) VALUES ($1, $2, $3, $3)
			ON CONFLICT (repo_id, branch) DO UPDATE SET cleared_tip = $3, first_tip = COALESCE(NULLIF(branches.first_tip, ''), $3)
			WHERE branches.cleared_tip = $4`, repo.ID, a.Branch, a.To, a.From))
		if err != nil {
			return err
		} else if !moved {
			return ErrMoved
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO cleared (repo_id, head, branch, previous) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			repo.ID, a.To, a.Branch, a.From)
		if err == nil && a.Spends != "" {
			_, err = addAct(ctx, tx, repo.ID, a.Spends, gate.Act{Kind: gate.Close, Ref: rand.Text(), Outcome: gate.Accepted})
		}
		if err == nil && a.From != "" {
			err = s.audit(ctx, tx, Entry{
				RepoID: repo.ID, RepoName: repo.Name, Subject: gate.NewSubject(gate.PushKind, a.Branch), Head: a.To, Target: a.Branch,
				Action: "clear", Outcome: "advanced", Reason: a.Reason,
			})
		}
		if err == nil && a.From != "" {
			err = s.enqueue(ctx, tx, SweepJob(repo, a.Branch))
		}
		if err != nil {
			return err
		}
		return s.wake(ctx, tx, repo, a.Branch)
	}))
}

// Watch has a commit looked at again when a branch's cleared tip leaves the given one: at once, if it has already.
func (s *Store) Watch(ctx context.Context, repo gate.Repo, head, branch, cleared string) error {
	return wrap("watch "+branch, s.transactIn(ctx, repo.ID, func(tx *sql.Tx) error {
		var still bool
		err := tx.QueryRowContext(ctx,
			`SELECT EXISTS (SELECT 1 FROM branches WHERE repo_id = $1 AND branch = $2 AND cleared_tip = $3)`, repo.ID, branch, cleared).Scan(&still)
		if err != nil {
			return err
		} else if !still {
			return s.enqueue(ctx, tx, Job{Repo: repo, Head: head})
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO watchers (repo_id, branch, head) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, repo.ID, branch, head)
		return err
	}))
}

func (s *Store) wake(ctx context.Context, tx *sql.Tx, repo gate.Repo, branch string) error {
	return s.enqueueHeads(ctx, tx, repo, `DELETE FROM watchers WHERE repo_id = $1 AND branch = $2 RETURNING head`, branch)
}
