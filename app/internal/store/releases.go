package store

import (
	"context"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Release says that enough people approved the held changes of a subject at one commit, for a protected branch.
type Release struct {
	Subject      gate.Subject
	Head, Target string
	// Mark is the subject's History's at the time.
	Mark     int64
	Findings []string
}

// SaveRelease records a release, in place of any earlier one of its subject at its commit.
func (s *Store) SaveRelease(ctx context.Context, repo int64, r Release) error {
	err := s.db.ExecIn(ctx, repo, `
		INSERT INTO releases (repo_id, head, subject, target, mark, findings) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo_id, head, subject) DO UPDATE SET target = excluded.target, mark = excluded.mark, findings = excluded.findings`,
		repo, r.Head, r.Subject, r.Target, r.Mark, strings.Join(r.Findings, " "))
	return sqldb.Wrap("store release", err)
}

// DropReleases forgets a subject's release at a commit or, if head is empty, at every commit.
func (s *Store) DropReleases(ctx context.Context, repo int64, subject gate.Subject, head string) error {
	err := s.db.ExecIn(ctx, repo, `DELETE FROM releases WHERE repo_id = $1 AND subject = $2 AND (head = $3 OR $3 = '')`, repo, subject, head)
	return sqldb.Wrap("drop releases", err)
}

// Releases returns the releases at a commit.
func (s *Store) Releases(ctx context.Context, repo int64, head string) ([]Release, error) {
	fields := func(r *Release) []any { return []any{&r.Subject, &r.Head, &r.Target, &r.Mark, (*words)(&r.Findings)} }
	releases, err := sqldb.All(ctx, s.db, fields, `SELECT subject, head, target, mark, findings FROM releases WHERE repo_id = $1 AND head = $2`, repo, head)
	return releases, sqldb.Wrap("read releases", err)
}
