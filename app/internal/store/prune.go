package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

const day = 24 * time.Hour

const isOpen = `EXISTS (SELECT 1 FROM heads WHERE heads.repo_id = comments.repo_id AND heads.subject = comments.subject)`

// pruneRules name all the records that are ever pruned. The rest is kept on purpose:
//   - acts, runs and deploys are what tells a replayed approval, button or request from a new one;
//   - pushers bar people from approving, and a commit or branch can return at any time;
//   - branches, cleared, releases, merges and policies are what verdicts are measured from;
//   - reports are what the audit log refers to, and rejections last until they are lifted;
//   - a removed passkey must not be enrolled again;
//   - heads and watchers are work still owed, and go when it is done.
var pruneRules = []sqldb.PruneRule{
	// What is this old is of a repository that is idle or gone, or of an earlier engine.
	{Change: `DELETE FROM derived`, Table: "derived", Key: "repo_id, name", Where: `saved_at < $1`, Age: 90 * day},
	{Change: `DELETE FROM begun_scans`, Table: "begun_scans", Key: "repo_id, head, engine, owner", Where: `began_at < $1`, Age: 365 * day},
	{Change: `DELETE FROM sessions`, Table: "sessions", Key: "id", Where: `ends_at < $1`},
	{Change: `DELETE FROM challenges`, Table: "challenges", Key: "id", Where: `ends_at < $1`, Age: day},
	// GitHub lets a workflow run last 35 days, and be run again for 30.
	{
		Change: `DELETE FROM cancellations`, Table: "cancellations", Key: "repo_id, head, run_id, attempt",
		Where: `changed_at < $1`, Age: 90 * day,
	},
	{
		Change: `DELETE FROM holds`, Table: "holds", Key: "repo_id, head, subject", Age: day,
		Where: `since < $1 AND NOT EXISTS (SELECT 1 FROM heads WHERE heads.repo_id = holds.repo_id AND heads.head = holds.head)
			AND NOT EXISTS (SELECT 1 FROM deploys WHERE deploys.repo_id = holds.repo_id AND deploys.head = holds.head AND outcome = '')`,
	},
	// If its pull request is reopened and held, a comment is found again on GitHub.
	{
		Change: `UPDATE comments SET closed_at = 0`, Table: "comments", Key: "repo_id, subject",
		Where: `closed_at BETWEEN 1 AND $1 AND ` + isOpen,
	},
	{
		Change: `UPDATE comments SET closed_at = $1`, Table: "comments", Key: "repo_id, subject",
		Where: `closed_at = 0 AND NOT ` + isOpen,
	},
	{
		Change: `DELETE FROM comments`, Table: "comments", Key: "repo_id, subject",
		Where: `closed_at BETWEEN 1 AND $1`, Age: 30 * day,
	},
}

// Prune deletes the rows that nothing can need any more. Replicas may call it at the same time.
func (s *Store) Prune(ctx context.Context, now time.Time) error {
	if err := s.Queue.Prune(ctx, now); err != nil {
		return err
	}
	return s.db.Prune(ctx, now, pruneRules)
}
