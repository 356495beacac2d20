package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Hold is a crossing that its check still blocks.
type Hold struct {
	RepoName, RepoURL string
	Subject           gate.Subject
	// Target is empty if the check shows only the verdict of another pull request at the same commit.
	Head, Target string
	State        gate.State
	// CheckRun is GitHub's id, or 0 if GitHub has yet to confirm the run.
	CheckRun int64
	// Since is when the verdict was reached. It is zero if the audit log does not say.
	Since time.Time
}

// blocked joins each subject p that its check blocks to the run that says why, own, and the run that the check shows.
// Subjects can share a check, so a subject's own last run may not be the one that is shown, and a pull
// request whose check has only ever shown another's verdict goes by that.
const blocked = ` heads p
	JOIN runs own ON own.seq = (
			SELECT COALESCE(MAX(seq) FILTER (WHERE subject = p.subject),
				MAX(seq) FILTER (WHERE p.subject LIKE 'pull/%' AND subject LIKE 'pull/%' AND name <> '` + gate.PushCheck + `'))
			FROM runs WHERE repo_id = p.repo_id AND head = p.head)
		AND own.state IN ('held', 'failed') AND p.subject NOT LIKE 'deploy/%'
	JOIN runs shown ON shown.seq = (SELECT MAX(seq) FROM runs WHERE repo_id = p.repo_id AND head = p.head AND name = own.name)
		AND shown.state IN ('held', 'failed') `

// CountHolds returns how many crossings Reader.Holds would list. Its cost grows with the open subjects, not with history.
func (s *Store) CountHolds(ctx context.Context) (count int, err error) {
	err = s.db.QueryRow(ctx, `SELECT COUNT(*) FROM`+blocked+`JOIN repos ON repos.repo_id = p.repo_id`).Scan(&count)
	return count, sqldb.Wrap("count holds", err)
}

// HeldSubjects returns the subjects of a repository that their checks block.
func (s *Store) HeldSubjects(ctx context.Context, repo int64) ([]gate.Subject, error) {
	subjects, err := sqldb.Column[gate.Subject](ctx, s.db, `SELECT p.subject FROM`+blocked+`WHERE p.repo_id = $1`, repo)
	return subjects, sqldb.Wrap("read holds", err)
}

// Holds returns the held and failed crossings whose subjects have not left their commits, oldest first.
// repo is as in a Filter.
func (r *Reader) Holds(ctx context.Context, repo string) ([]Hold, error) {
	fields := func(h *Hold) []any {
		return []any{&h.RepoName, &h.RepoURL, &h.Subject, &h.Head, &h.Target, &h.State, &h.CheckRun, (*instant)(&h.Since)}
	}
	holds, err := sqldb.All(ctx, r.db, fields, `
		SELECT repo.name, url, p.subject, p.head, CASE WHEN own.subject = p.subject THEN own.target ELSE '' END,
			own.state, shown.github_id, decided.at
		FROM`+blocked+`
		JOIN (SELECT * FROM repos WHERE `+ofRepo+`) repo ON repo.repo_id = p.repo_id
		LEFT JOIN (
			SELECT repo_id, head, subject, MAX(recorded_at) AS at FROM audit
			WHERE action = 'decide' AND outcome IN ('held', 'failed') GROUP BY repo_id, head, subject
		) decided ON decided.repo_id = p.repo_id AND decided.head = p.head AND decided.subject = own.subject
		ORDER BY decided.at NULLS FIRST, own.seq, p.subject`, repo)
	return holds, sqldb.Wrap("read holds", err)
}

// A WaitingRun is a workflow run with jobs that wait to enter an environment.
type WaitingRun struct {
	RepoName, RepoURL string
	Run               int64
	// Head is empty until the run has been read.
	Head, Environment string
}

// WaitingRuns returns the deploys that wait, oldest first. repo is as in a Filter.
func (r *Reader) WaitingRuns(ctx context.Context, repo string) ([]WaitingRun, error) {
	fields := func(w *WaitingRun) []any { return []any{&w.RepoName, &w.RepoURL, &w.Run, &w.Head, &w.Environment} }
	runs, err := sqldb.All(ctx, r.db, fields, `
		SELECT name, url, run_id, MAX(head), environment FROM deploys JOIN repos USING (repo_id)
		WHERE outcome = '' AND `+ofRepo+` GROUP BY name, url, run_id, environment ORDER BY MIN(seq)`, repo)
	return runs, sqldb.Wrap("read deploys", err)
}
