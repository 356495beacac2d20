package store

import (
	"context"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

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
	return sqldb.Wrap("store merge", s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		added, err := tx.Change(ctx, `
			INSERT INTO merges (repo_id, subject, branch, merged_as, author_id, author_login, author_human, findings)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
			repo.ID, m.Subject, m.Branch, m.Commit, m.Author.ID, m.Author.Login, m.Author.Human, strings.Join(m.Approved, " "))
		if err != nil || !added {
			return err
		}
		if bypass != nil {
			if err := s.audit(ctx, tx, *bypass); err != nil {
				return err
			}
		}
		return s.EnqueueIn(ctx, tx, Job{Repo: repo, Subject: gate.NewSubject(gate.PushKind, m.Branch)})
	}))
}

// MergesAs returns the recorded merges that made a commit the tip of a branch.
func (s *Store) MergesAs(ctx context.Context, repo int64, branch, commit string) ([]Merge, error) {
	fields := func(m *Merge) []any {
		return []any{&m.Subject, &m.Branch, &m.Commit, &m.Author.ID, &m.Author.Login, &m.Author.Human, (*words)(&m.Approved)}
	}
	merges, err := sqldb.All(ctx, s.db, fields, `
		SELECT subject, branch, merged_as, author_id, author_login, author_human, findings
		FROM merges WHERE repo_id = $1 AND merged_as = $2 AND branch = $3`, repo, commit, branch)
	return merges, sqldb.Wrap("read merges", err)
}
