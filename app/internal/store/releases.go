package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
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
	_, err := s.db.execIn(ctx, repo, `
		INSERT INTO releases (repo_id, head, subject, target, mark, findings) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo_id, head, subject) DO UPDATE SET target = excluded.target, mark = excluded.mark, findings = excluded.findings`,
		repo, r.Head, r.Subject, r.Target, r.Mark, strings.Join(r.Findings, " "))
	return wrap("store release", err)
}

// DropReleases forgets a subject's release at a commit or, if head is empty, at every commit.
func (s *Store) DropReleases(ctx context.Context, repo int64, subject gate.Subject, head string) error {
	_, err := s.db.execIn(ctx, repo, `DELETE FROM releases WHERE repo_id = $1 AND subject = $2 AND (head = $3 OR $3 = '')`, repo, subject, head)
	return wrap("drop releases", err)
}

// Releases returns the releases at a commit.
func (s *Store) Releases(ctx context.Context, repo int64, head string) ([]Release, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT subject, head, target, mark, findings FROM releases WHERE repo_id = $1 AND head = $2`, repo, head)
	if err != nil {
		return nil, wrap("read releases", err)
	}
	releases, err := collect(rows, func(r *Release) error {
		return rows.Scan(&r.Subject, &r.Head, &r.Target, &r.Mark, (*words)(&r.Findings))
	})
	return releases, wrap("read releases", err)
}

// A Merge is a pull request as it entered a protected branch.
type Merge struct {
	Subject gate.Subject
	// Commit is the tip that the merge gave Branch.
	Branch, Commit string
	Author         gate.Person
	// Approved lists the ids of the findings that stood approved.
	Approved []string
}

// AddMerge records a merge. The first time, it also audits any bypass and queues a job for the branch, whose push event may be lost.
func (s *Store) AddMerge(ctx context.Context, repo gate.Repo, m Merge, bypass *Entry) error {
	return wrap("store merge", s.transactIn(ctx, repo.ID, func(tx *sql.Tx) error {
		added, err := changedRow(tx.ExecContext(ctx, `
			INSERT INTO merges (repo_id, subject, branch, merged_as, author_id, author_login, author_human, findings)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
			repo.ID, m.Subject, m.Branch, m.Commit, m.Author.ID, m.Author.Login, m.Author.Human, strings.Join(m.Approved, " ")))
		if err != nil || !added {
			return err
		}
		if bypass != nil {
			if err := s.audit(ctx, tx, *bypass); err != nil {
				return err
			}
		}
		return s.enqueue(ctx, tx, Job{Repo: repo, Subject: gate.NewSubject(gate.PushKind, m.Branch)})
	}))
}

// MergesAs returns the recorded merges that made a commit the tip of a branch.
func (s *Store) MergesAs(ctx context.Context, repo int64, branch, commit string) ([]Merge, error) {
	rows, err := s.db.QueryContext(ctx, `
		SELECT subject, branch, merged_as, author_id, author_login, author_human, findings
		FROM merges WHERE repo_id = $1 AND merged_as = $2 AND branch = $3`, repo, commit, branch)
	if err != nil {
		return nil, wrap("read merges", err)
	}
	merges, err := collect(rows, func(m *Merge) error {
		return rows.Scan(&m.Subject, &m.Branch, &m.Commit, &m.Author.ID, &m.Author.Login, &m.Author.Human, (*words)(&m.Approved))
	})
	return merges, wrap("read merges", err)
}

// words reads a column of ids that spaces separate.
type words []string

// Scan implements sql.Scanner.
func (w *words) Scan(column any) error {
	var text sql.NullString
	err := text.Scan(column)
	*w = strings.Fields(text.String)
	return err
}
