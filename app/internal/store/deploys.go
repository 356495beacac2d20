package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A DeployRequest is GitHub's question whether a job may enter an environment.
type DeployRequest struct {
	Environment string
	// Event is the hash of the signed request, which tells a replay from another job of the same run.
	Event string
}

// A Deploy is a job that waits for an answer.
type Deploy struct {
	Seq, Run    int64
	Environment string
	// Requested is false for a deploy that was found without an event, and so may wait for someone else's rule.
	Requested bool
	// Noted is true once the job has been told why it waits, and Abandoned if its pull request has closed unmerged.
	Noted, Abandoned bool
	// Insistence is a lasting reason why the verdict on its commit cannot release it.
	Insistence gate.Insistence

	// repo lets a write to the deploy leave other repositories free.
	repo int64
}

// addDeploy takes a request that comes late for that of a deploy which was found without one, if there is such.
func addDeploy(ctx context.Context, tx *sqldb.Tx, repo, run int64, request DeployRequest) error {
	err := tx.Exec(ctx, `
		UPDATE deploys SET event = $4
		WHERE seq = (SELECT MAX(seq) FROM deploys WHERE repo_id = $1 AND run_id = $2 AND environment = $3 AND event = '' AND outcome <> $5)
		AND NOT EXISTS (SELECT 1 FROM deploys WHERE repo_id = $1 AND event = $4)`, repo, run, request.Environment, request.Event, deployGone)
	if err == nil {
		err = tx.Exec(ctx, `INSERT INTO deploys (repo_id, run_id, environment, event) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			repo, run, request.Environment, request.Event)
	}
	return err
}

// TieDeploys gives a run's deploys its commit and branch. pending has an environment for each job
// that GitHub says is waiting: any that no request has told of are added.
func (s *Store) TieDeploys(ctx context.Context, repo, run int64, head string, source gate.Source, pending []string) error {
	return sqldb.Wrap("store deploys", s.db.TransactIn(ctx, repo, func(tx *sqldb.Tx) error {
		jobs := map[string]int{}
		for _, environment := range pending {
			jobs[environment]++
			var known int
			err := tx.QueryRow(ctx,
				`SELECT COUNT(*) FROM deploys WHERE repo_id = $1 AND run_id = $2 AND environment = $3 AND outcome = ''`, repo, run, environment).Scan(&known)
			if err == nil && known < jobs[environment] {
				err = tx.Exec(ctx, `INSERT INTO deploys (repo_id, run_id, environment) VALUES ($1, $2, $3)`, repo, run, environment)
			}
			if err != nil {
				return err
			}
		}
		return tx.Exec(ctx, `UPDATE deploys SET head = $3, source = $4 WHERE repo_id = $1 AND run_id = $2`, repo, run, head, source)
	}))
}

// Deploys returns the deploys of a commit that wait, oldest first.
func (s *Store) Deploys(ctx context.Context, repo int64, head string) ([]Deploy, error) {
	fields := func(d *Deploy) []any {
		return []any{&d.Seq, &d.Run, &d.Environment, &d.Requested, &d.Noted, &d.Abandoned, &d.Insistence.Cause, &d.Insistence.About, &d.repo}
	}
	deploys, err := sqldb.All(ctx, s.db, fields, `
		SELECT seq, run_id, environment, event <> '', noted, abandoned, cause, about, repo_id
		FROM deploys WHERE repo_id = $1 AND head = $2 AND outcome = '' ORDER BY seq`, repo, head)
	return deploys, sqldb.Wrap("read deploys", err)
}

// WaitingHeads returns the commits that have deploys waiting.
func (s *Store) WaitingHeads(ctx context.Context, repo int64) ([]string, error) {
	heads, err := sqldb.Column[string](ctx, s.db, `SELECT DISTINCT head FROM deploys WHERE repo_id = $1 AND head <> '' AND outcome = ''`, repo)
	return heads, sqldb.Wrap("read deploys", err)
}

// AbandonDeploys marks the waiting deploys of a branch, and queues a job for each of their commits.
func (s *Store) AbandonDeploys(ctx context.Context, repo gate.Repo, source gate.Source) error {
	return sqldb.Wrap("abandon deploys", s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		return s.enqueueHeads(ctx, tx, repo,
			`UPDATE deploys SET abandoned = TRUE WHERE repo_id = $1 AND source = $2 AND outcome = '' AND NOT abandoned RETURNING head`, string(source))
	}))
}

// NoteDeploy records that a deploy has been told why it waits.
func (s *Store) NoteDeploy(ctx context.Context, d Deploy) error {
	err := s.db.ExecIn(ctx, d.repo, `UPDATE deploys SET noted = TRUE WHERE seq = $1`, d.Seq)
	return sqldb.Wrap("store deploy", err)
}

// SaveInsistence stores a deploy's Insistence.
func (s *Store) SaveInsistence(ctx context.Context, d Deploy) error {
	err := s.db.ExecIn(ctx, d.repo, `UPDATE deploys SET cause = $1, about = $2 WHERE seq = $3`, d.Insistence.Cause, d.Insistence.About, d.Seq)
	return sqldb.Wrap("store deploy", err)
}

const (
	endDeploy  = `UPDATE deploys SET outcome = $1 WHERE seq = $2`
	deployGone = "gone"
)

// ForgetDeploy records that a deploy has stopped waiting without an answer from this App. That is not audited.
func (s *Store) ForgetDeploy(ctx context.Context, d Deploy) error {
	return sqldb.Wrap("store deploy", s.db.ExecIn(ctx, d.repo, endDeploy, deployGone, d.Seq))
}

// CountRefusal records that GitHub has not taken an answer to a deploy, and returns how often that has been.
func (s *Store) CountRefusal(ctx context.Context, d Deploy) (refusals int, err error) {
	err = s.db.TransactIn(ctx, d.repo, func(tx *sqldb.Tx) error {
		return tx.QueryRow(ctx, `UPDATE deploys SET refusals = refusals + 1 WHERE seq = $1 RETURNING refusals`, d.Seq).Scan(&refusals)
	})
	return refusals, sqldb.Wrap("store deploy", err)
}

// EndDeploy records the answer to a deploy, which is the entry's Outcome.
func (s *Store) EndDeploy(ctx context.Context, d Deploy, e Entry) error {
	return sqldb.Wrap("store deploy", s.db.TransactIn(ctx, d.repo, func(tx *sqldb.Tx) error {
		if err := tx.Exec(ctx, endDeploy, e.Outcome, d.Seq); err != nil {
			return err
		}
		return s.audit(ctx, tx, e)
	}))
}

// RunsWithOutcome returns the runs of a commit that have had a deploy end in the given way.
func (s *Store) RunsWithOutcome(ctx context.Context, repo int64, head, outcome string) ([]int64, error) {
	runs, err := sqldb.Column[int64](ctx, s.db, `SELECT run_id FROM deploys WHERE repo_id = $1 AND head = $2 AND outcome = $3`, repo, head, outcome)
	return runs, sqldb.Wrap("read deploys", err)
}

// AccountedFor returns an environment for each of a run's deploys that has been told why it waits, or is known to wait for another's rule.
func (s *Store) AccountedFor(ctx context.Context, repo, run int64) ([]string, error) {
	environments, err := sqldb.Column[string](ctx, s.db, `
		SELECT environment FROM deploys
		WHERE repo_id = $1 AND run_id = $2 AND (outcome = '' AND noted OR outcome = $3 AND event = '' AND NOT noted)`, repo, run, deployGone)
	return environments, sqldb.Wrap("read deploys", err)
}
