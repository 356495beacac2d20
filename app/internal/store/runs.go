package store

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Run records a check run and what it showed. It is stored before GitHub is asked to create it,
// because a request can take effect although its reply is lost.
type Run struct {
	gate.Shown
	// ExternalID is our name for the run. GitHubID is 0 until GitHub has confirmed it.
	ExternalID string
	GitHubID   int64
	Head, Name string
	Subject    gate.Subject
	// Fingerprint differs between runs that say different things.
	Fingerprint string
}

// AddRun records a run that is about to be created, and audits its decision unless the run
// before it showed the same one.
func (s *Store) AddRun(ctx context.Context, run Run, decision Entry) error {
	repo := decision.RepoID
	return sqldb.Wrap("store check run", s.db.TransactIn(ctx, repo, func(tx *sqldb.Tx) error {
		repeats, err := sqldb.Column[bool](ctx, tx, `
			SELECT subject = $4 AND target = $5 AND digest = $6 AND state = $7
			FROM runs WHERE repo_id = $1 AND head = $2 AND name = $3 ORDER BY seq DESC LIMIT 1`,
			repo, run.Head, run.Name, run.Subject, run.Target, run.Digest, run.State)
		if err != nil {
			return err
		}
		err = tx.Exec(ctx, `
			INSERT INTO runs (external_id, repo_id, head, name, subject, target, digest, mark, state, fingerprint, made_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			run.ExternalID, repo, run.Head, run.Name, run.Subject, run.Target, run.Digest, run.Mark, run.State, run.Fingerprint, s.now().UnixMilli())
		if err != nil || slices.Contains(repeats, true) {
			return err
		}
		return s.audit(ctx, tx, decision)
	}))
}

// ConfirmRun records that GitHub has created a run.
func (s *Store) ConfirmRun(ctx context.Context, repo int64, externalID string, githubID int64) error {
	err := s.db.ExecIn(ctx, repo, `UPDATE runs SET github_id = $1 WHERE external_id = $2`, githubID, externalID)
	return sqldb.Wrap("confirm check run", err)
}

// Unconfirm has a commit's latest check run of a name created again, if it is older on GitHub than the one with the given id.
func (s *Store) Unconfirm(ctx context.Context, repo int64, head, name string, githubID int64) error {
	err := s.db.ExecIn(ctx, repo, `
		UPDATE runs SET github_id = 0
		WHERE seq = (SELECT MAX(seq) FROM runs WHERE repo_id = $1 AND head = $2 AND name = $3) AND github_id < $4`, repo, head, name, githubID)
	return sqldb.Wrap("unconfirm check run", err)
}

const selectRuns = `SELECT external_id, github_id, head, name, subject, target, digest, mark, state, fingerprint FROM runs `

func (r *Run) fields() []any {
	return []any{&r.ExternalID, &r.GitHubID, &r.Head, &r.Name, &r.Subject, &r.Target, &r.Digest, &r.Mark, &r.State, &r.Fingerprint}
}

// LatestRuns returns the newest run of each name on a commit, by name.
func (s *Store) LatestRuns(ctx context.Context, repo int64, head string) (map[string]Run, error) {
	runs, err := sqldb.All(ctx, s.db, (*Run).fields,
		selectRuns+`WHERE seq IN (SELECT MAX(seq) FROM runs WHERE repo_id = $1 AND head = $2 GROUP BY name)`, repo, head)
	latest := map[string]Run{}
	for _, run := range runs {
		latest[run.Name] = run
	}
	return latest, sqldb.Wrap("read check runs", err)
}

// FindRun returns the run on a commit that has the given external id or, if that is empty, GitHub's id.
func (s *Store) FindRun(ctx context.Context, repo int64, head, externalID string, githubID int64) (run Run, found bool, err error) {
	run, found, err = sqldb.First(ctx, s.db, (*Run).fields,
		selectRuns+`WHERE repo_id = $1 AND head = $2 AND (external_id = $3 OR $3 = '' AND github_id = $4 AND github_id <> 0)`,
		repo, head, externalID, githubID)
	return run, found, sqldb.Wrap("read check runs", err)
}

// ShownTarget returns the target of the latest verdict that a run has shown for a subject, on any commit, or "".
func (s *Store) ShownTarget(ctx context.Context, repo int64, subject gate.Subject) (string, error) {
	run, _, err := sqldb.First(ctx, s.db, (*Run).fields,
		selectRuns+`WHERE seq = (SELECT MAX(seq) FROM runs WHERE repo_id = $1 AND subject = $2 AND state <> $3)`, repo, subject, gate.Failed)
	return run.Target, sqldb.Wrap("read check runs", err)
}

// Shown returns what the run with the given external id showed: nothing, if there is no such run.
func (s *Store) Shown(ctx context.Context, repo int64, externalID string) (gate.Shown, error) {
	run, _, err := sqldb.First(ctx, s.db, (*Run).fields, selectRuns+`WHERE external_id = $1 AND repo_id = $2`, externalID, repo)
	return run.Shown, sqldb.Wrap("read check runs", err)
}
