package store

import (
	"context"
	"slices"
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
func (s *Store) SaveRelease(ctx context.Context, repo gate.Repo, r Release) error {
	return sqldb.Wrap("store release", s.changeReleases(ctx, repo, r.Subject, `
		INSERT INTO releases (repo_id, head, subject, target, mark, findings) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo_id, head, subject) DO UPDATE SET target = excluded.target, mark = excluded.mark, findings = excluded.findings
		WHERE releases.target <> excluded.target OR releases.mark <> excluded.mark OR releases.findings <> excluded.findings
		RETURNING target`,
		repo.ID, r.Head, r.Subject, r.Target, r.Mark, strings.Join(r.Findings, " ")))
}

// DropReleases forgets a subject's release at a commit or, if head is empty, at every commit.
func (s *Store) DropReleases(ctx context.Context, repo gate.Repo, subject gate.Subject, head string) error {
	const rows = `FROM releases WHERE repo_id = $1 AND subject = $2 AND (head = $3 OR $3 = '')`
	// There is mostly none, and under a commit's lock none can be added at it.
	if head != "" {
		if found, err := sqldb.Exists(ctx, s.db, rows, repo.ID, subject, head); err != nil || !found {
			return sqldb.Wrap("read releases", err)
		}
	}
	return sqldb.Wrap("drop releases", s.changeReleases(ctx, repo, subject, `DELETE `+rows+` RETURNING target`, repo.ID, subject, head))
}

// changeReleases runs a statement that returns the targets of the releases that it changes.
// It queues a job for each other merge group of those branches, since a group passes on what is released in it and ahead of it.
func (s *Store) changeReleases(ctx context.Context, repo gate.Repo, of gate.Subject, statement string, args ...any) error {
	return s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		targets, err := sqldb.Column[string](ctx, tx, statement, args...)
		if err != nil || len(targets) == 0 {
			return err
		}
		return s.queueGroups(ctx, tx, repo, targets, of)
	})
}

// QueueGroups queues a job for each merge group of a branch, but for one subject.
func (s *Store) QueueGroups(ctx context.Context, repo gate.Repo, target string, except gate.Subject) error {
	return sqldb.Wrap("queue merge groups", s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		return s.queueGroups(ctx, tx, repo, []string{target}, except)
	}))
}

func (s *Store) queueGroups(ctx context.Context, tx *sqldb.Tx, repo gate.Repo, targets []string, except gate.Subject) error {
	groups, err := sqldb.Column[gate.Subject](ctx, tx,
		`SELECT subject FROM heads WHERE repo_id = $1 AND subject LIKE $2 ORDER BY subject`, repo.ID, gate.NewSubject(gate.GroupKind, "%"))
	for _, group := range groups {
		if err == nil && group != except && slices.Contains(targets, group.Group().Base) {
			err = s.EnqueueIn(ctx, tx, Job{Repo: repo, Subject: group})
		}
	}
	return err
}

// Releases returns the releases at a commit.
func (s *Store) Releases(ctx context.Context, repo int64, head string) ([]Release, error) {
	fields := func(r *Release) []any { return []any{&r.Subject, &r.Head, &r.Target, &r.Mark, (*words)(&r.Findings)} }
	releases, err := sqldb.All(ctx, s.db, fields, `SELECT subject, head, target, mark, findings FROM releases WHERE repo_id = $1 AND head = $2`, repo, head)
	return releases, sqldb.Wrap("read releases", err)
}
