package store

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Basis is what a published verdict rests on, besides content and approvals. A survey compares it with GitHub.
type Basis struct {
	Subject gate.Subject
	Head    string
	// Route names the branches concerned, and FloorHash the floor that applied. They are empty until there is a verdict.
	Route, FloorHash string
}

// SaveBasis records that a subject's verdict is published, unless the subject has left the commit.
func (s *Store) SaveBasis(ctx context.Context, repo int64, b Basis) error {
	_, err := s.db.execIn(ctx, repo, `
		UPDATE heads SET route = $4, floor_hash = $5
		WHERE repo_id = $1 AND head = $2 AND subject = $3 AND (route <> $4 OR floor_hash <> $5)`, repo, b.Head, b.Subject, b.Route, b.FloorHash)
	return wrap("store basis of verdict", err)
}

// Bases returns, by subject, an entry for each commit in whose checks the subject may have a say.
func (s *Store) Bases(ctx context.Context, repo int64) (map[gate.Subject][]Basis, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT subject, head, route, floor_hash FROM heads WHERE repo_id = $1 ORDER BY head`, repo)
	if err != nil {
		return nil, wrap("read bases of verdicts", err)
	}
	all, err := collect(rows, func(b *Basis) error { return rows.Scan(&b.Subject, &b.Head, &b.Route, &b.FloorHash) })
	bases := map[gate.Subject][]Basis{}
	for _, b := range all {
		bases[b.Subject] = append(bases[b.Subject], b)
	}
	return bases, wrap("read bases of verdicts", err)
}

// outdate gives verdicts a hash that no floor has.
const outdate = `UPDATE heads SET floor_hash = '' WHERE `

// OutdateVerdicts has the next surveys of an installation's repositories judge all that is open again.
func (s *Store) OutdateVerdicts(ctx context.Context, installation int64) error {
	_, err := s.db.ExecContext(ctx, outdate+`repo_id IN (SELECT repo_id FROM repos WHERE installation = $1)`, installation)
	return wrap("outdate verdicts", err)
}

// An AppliedFloor says that a repository has verdicts which were reached under a floor.
type AppliedFloor struct {
	Repo gate.Repo
	Hash string
}

// AppliedFloors returns each floor that the standing verdicts of each repository rest on.
func (s *Store) AppliedFloors(ctx context.Context) ([]AppliedFloor, error) {
	rows, err := s.db.QueryContext(ctx, `
		SELECT DISTINCT repo_id, installation, name, floor_hash FROM repos JOIN heads USING (repo_id) WHERE floor_hash <> '' ORDER BY repo_id`)
	if err != nil {
		return nil, wrap("read floors", err)
	}
	floors, err := collect(rows, func(f *AppliedFloor) error { return rows.Scan(&f.Repo.ID, &f.Repo.Installation, &f.Repo.Name, &f.Hash) })
	return floors, wrap("read floors", err)
}

// ActedOn returns the subjects that are at some commit, and have an accepted approval or an act that is not settled.
func (s *Store) ActedOn(ctx context.Context, repo int64) ([]gate.Subject, error) {
	subjects, err := column[gate.Subject](s.db.QueryContext(ctx, `
		SELECT DISTINCT subject FROM heads JOIN acts USING (repo_id, subject)
		WHERE repo_id = $1 AND (outcome = $2 OR outcome = $3 AND kind = $4) ORDER BY subject`, repo, gate.Pending, gate.Accepted, gate.Approve))
	return subjects, wrap("read acts", err)
}

// ClearedBranches returns the names of the branches that have a cleared tip.
func (s *Store) ClearedBranches(ctx context.Context, repo int64) ([]string, error) {
	names, err := column[string](s.db.QueryContext(ctx, `SELECT branch FROM branches WHERE repo_id = $1 AND cleared_tip <> '' ORDER BY branch`, repo))
	return names, wrap("read branches", err)
}

// AccountedFor returns an environment for each of a run's deploys that has been told why it waits, or is known to wait for another's rule.
func (s *Store) AccountedFor(ctx context.Context, repo, run int64) ([]string, error) {
	environments, err := column[string](s.db.QueryContext(ctx, `
		SELECT environment FROM deploys
		WHERE repo_id = $1 AND run_id = $2 AND (outcome = '' AND noted OR outcome = $3 AND event = '' AND NOT noted)`, repo, run, DeployGone))
	return environments, wrap("read deploys", err)
}

// Unconfirm has a commit's latest check run of a name created again, if it is older on GitHub than the one with the given id.
func (s *Store) Unconfirm(ctx context.Context, repo int64, head, name string, githubID int64) error {
	_, err := s.db.execIn(ctx, repo, `
		UPDATE runs SET github_id = 0
		WHERE seq = (SELECT MAX(seq) FROM runs WHERE repo_id = $1 AND head = $2 AND name = $3) AND github_id < $4`, repo, head, name, githubID)
	return wrap("unconfirm check run", err)
}

// Underway returns the commits that have a job which is due or running.
func (s *Store) Underway(ctx context.Context, repo int64) (map[string]bool, error) {
	heads, err := column[string](s.db.QueryContext(ctx, `SELECT head FROM queued WHERE repo_id = $1 AND due <= $2`, repo, time.Now().UnixMilli()))
	underway := map[string]bool{}
	for _, head := range heads {
		underway[head] = true
	}
	return underway, wrap("read queue", err)
}
