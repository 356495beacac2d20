package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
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
	err := s.db.ExecIn(ctx, repo, `
		UPDATE heads SET route = $4, floor_hash = $5
		WHERE repo_id = $1 AND head = $2 AND subject = $3 AND (route <> $4 OR floor_hash <> $5)`, repo, b.Head, b.Subject, b.Route, b.FloorHash)
	return sqldb.Wrap("store basis of verdict", err)
}

// Bases returns, by subject, an entry for each commit in whose checks the subject may have a say.
func (s *Store) Bases(ctx context.Context, repo int64) (map[gate.Subject][]Basis, error) {
	fields := func(b *Basis) []any { return []any{&b.Subject, &b.Head, &b.Route, &b.FloorHash} }
	all, err := sqldb.All(ctx, s.db, fields, `SELECT subject, head, route, floor_hash FROM heads WHERE repo_id = $1 ORDER BY head`, repo)
	bases := map[gate.Subject][]Basis{}
	for _, b := range all {
		bases[b.Subject] = append(bases[b.Subject], b)
	}
	return bases, sqldb.Wrap("read bases of verdicts", err)
}

// outdate gives verdicts a hash that no floor has.
const outdate = `UPDATE heads SET floor_hash = '' WHERE `

// OutdateVerdicts has the next surveys of an installation's repositories judge all that is open again.
func (s *Store) OutdateVerdicts(ctx context.Context, installation int64) error {
	err := s.db.Exec(ctx, outdate+`repo_id IN (SELECT repo_id FROM repos WHERE installation = $1)`, installation)
	return sqldb.Wrap("outdate verdicts", err)
}

// An AppliedFloor says that a repository has verdicts which were reached under a floor.
type AppliedFloor struct {
	Repo gate.Repo
	Hash string
}

// AppliedFloors returns each floor that the standing verdicts of each repository rest on.
func (s *Store) AppliedFloors(ctx context.Context) ([]AppliedFloor, error) {
	fields := func(f *AppliedFloor) []any { return []any{&f.Repo.ID, &f.Repo.Installation, &f.Repo.Name, &f.Hash} }
	floors, err := sqldb.All(ctx, s.db, fields, `
		SELECT DISTINCT repo_id, installation, name, floor_hash FROM repos JOIN heads USING (repo_id) WHERE floor_hash <> '' ORDER BY repo_id`)
	return floors, sqldb.Wrap("read floors", err)
}
