package store

import (
	"context"
	"fmt"
	"time"
)

// batchRows keeps the transactions of bulk work short enough for deliveries to pass between them.
const batchRows = 250

const day = 24 * time.Hour

// A pruneRule changes the rows of a table that match a condition, in which $1 is the time that lies age ago.
// The change must make the condition false.
type pruneRule struct {
	change, table, key, where string
	age                       time.Duration
}

const isOpen = `EXISTS (SELECT 1 FROM heads WHERE heads.repo_id = comments.repo_id AND heads.subject = comments.subject)`

// pruneRules name all that is ever pruned; a finished job is deleted as it ends. The rest is kept on purpose:
//   - acts, runs and deploys are what tells a replayed approval, button or request from a new one;
//   - pushers bar people from approving, and a commit or branch can return at any time;
//   - branches, cleared, releases, merges and policies are what verdicts are measured from;
//   - heads and watchers are work still owed, and go when it is done.
var pruneRules = []pruneRule{
	{`DELETE FROM paced`, "paced", "installation, repo_id, subject", `due < $1`, time.Hour},
	{`DELETE FROM pauses`, "pauses", "installation", `ends_at < $1`, time.Hour},
	// River itself ends a job that it cannot read.
	{`DELETE FROM queued`, "queued", "job_id", `due < $1 AND NOT EXISTS (SELECT 1 FROM river_job WHERE id = job_id AND finalized_at IS NULL)`, time.Hour},
	// GitHub lets a workflow run last 35 days, and be run again for 30.
	{`DELETE FROM cancellations`, "cancellations", "repo_id, head, run_id, attempt", `changed_at < $1`, 90 * day},
	// If its pull request is reopened and held, a comment is found again on GitHub.
	{`UPDATE comments SET closed_at = 0`, "comments", "repo_id, subject", `closed_at BETWEEN 1 AND $1 AND ` + isOpen, 0},
	{`UPDATE comments SET closed_at = $1`, "comments", "repo_id, subject", `closed_at = 0 AND NOT ` + isOpen, 0},
	{`DELETE FROM comments`, "comments", "repo_id, subject", `closed_at BETWEEN 1 AND $1`, 30 * day},
}

// Prune deletes the rows that nothing can need any more. Replicas may call it at the same time.
func (s *Store) Prune(ctx context.Context, now time.Time) error {
	for _, rule := range pruneRules {
		// The outer condition spares a row that another transaction has changed meanwhile.
		statement := fmt.Sprintf(`%s WHERE (%[2]s) IN (SELECT %[2]s FROM %[3]s WHERE %[4]s LIMIT %[5]d) AND %[4]s`,
			rule.change, rule.key, rule.table, rule.where, batchRows)
		for more := true; more; {
			var err error
			if more, err = changedRow(s.db.ExecContext(ctx, statement, now.Add(-rule.age).UnixMilli())); err != nil {
				return wrap("prune "+rule.table, err)
			}
		}
	}
	return nil
}
