package store

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A KnownRepo is a repository that the App has, as it was last described.
type KnownRepo struct {
	gate.Repo
	// Doubted is true if GitHub has yet to confirm the description, or an event has since said otherwise.
	Doubted bool
	// Claimed is another installation that such an event has named, or 0.
	Claimed int64
}

// With returns the repository as a newer description has it, which may leave some of it out.
func (k KnownRepo) With(newer gate.Repo) gate.Repo {
	return gate.Repo{
		ID: cmp.Or(k.ID, newer.ID), Installation: cmp.Or(newer.Installation, k.Installation),
		Name: cmp.Or(newer.Name, k.Name), DefaultBranch: cmp.Or(newer.DefaultBranch, k.DefaultBranch), URL: cmp.Or(newer.URL, k.URL),
	}
}

const selectRepos = `SELECT repo_id, installation, name, default_branch, url, doubted, claimed FROM repos `

func readRepos(rows *sql.Rows, err error) ([]KnownRepo, error) {
	if err != nil {
		return nil, wrap("read repositories", err)
	}
	repos, err := collect(rows, func(r *KnownRepo) error {
		return rows.Scan(&r.ID, &r.Installation, &r.Name, &r.DefaultBranch, &r.URL, &r.Doubted, &r.Claimed)
	})
	return repos, wrap("read repositories", err)
}

// Repo returns a repository, unless the App has lost it or never had it.
func (s *Store) Repo(ctx context.Context, id int64) (repo KnownRepo, found bool, err error) {
	repos, err := readRepos(s.db.QueryContext(ctx, selectRepos+`WHERE repo_id = $1`, id))
	if len(repos) == 0 {
		return KnownRepo{}, false, err
	}
	return repos[0], true, err
}

// ReposOf returns the repositories of an installation.
func (s *Store) ReposOf(ctx context.Context, installation int64) ([]KnownRepo, error) {
	return readRepos(s.db.QueryContext(ctx, selectRepos+`WHERE installation = $1 ORDER BY repo_id`, installation))
}

// Installations returns the installations that have repositories.
func (s *Store) Installations(ctx context.Context) ([]int64, error) {
	ids, err := column[int64](s.db.QueryContext(ctx, `SELECT DISTINCT installation FROM repos ORDER BY installation`))
	return ids, wrap("read installations", err)
}

// NoteRepos records what an event says of repositories.
func (s *Store) NoteRepos(ctx context.Context, repos []gate.Repo) error {
	return wrap("store repositories", s.transact(ctx, func(tx *sql.Tx) error {
		for _, repo := range repos {
			if err := noteRepo(ctx, tx, repo); err != nil {
				return err
			}
		}
		return nil
	}))
}

// noteRepo never replaces a description, since an event may be days old. It casts doubt on one that differs.
func noteRepo(ctx context.Context, tx *sql.Tx, said gate.Repo) error {
	known, err := readRepos(tx.QueryContext(ctx, selectRepos+`WHERE repo_id = $1`, said.ID))
	switch {
	case err != nil:
	case len(known) == 0:
		err = saveRepo(ctx, tx, KnownRepo{Repo: said, Doubted: true})
	case known[0].Installation != said.Installation:
		_, err = tx.ExecContext(ctx, `UPDATE repos SET doubted = TRUE, claimed = $2 WHERE repo_id = $1`, said.ID, said.Installation)
	case known[0].With(said) != known[0].Repo:
		_, err = tx.ExecContext(ctx, doubtRepo, said.ID)
	}
	return err
}

const doubtRepo = `UPDATE repos SET doubted = TRUE WHERE repo_id = $1 AND NOT doubted`

// DoubtRepo has a repository's next job ask GitHub for its description.
func (s *Store) DoubtRepo(ctx context.Context, id int64) error {
	_, err := s.db.execIn(ctx, id, doubtRepo, id)
	return wrap("doubt repository", err)
}

// SaveRepo records a description that GitHub has confirmed.
func (s *Store) SaveRepo(ctx context.Context, repo gate.Repo) error {
	return wrap("store repository", s.transact(ctx, func(tx *sql.Tx) error { return saveRepo(ctx, tx, KnownRepo{Repo: repo}) }))
}

// saveRepo also casts doubt on any other repository that is known by the name.
func saveRepo(ctx context.Context, tx *sql.Tx, repo KnownRepo) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO repos (repo_id, installation, name, default_branch, url, doubted) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo_id) DO UPDATE SET installation = $2, name = $3, default_branch = $4, url = $5, doubted = $6, claimed = 0`,
		repo.ID, repo.Installation, repo.Name, repo.DefaultBranch, repo.URL, repo.Doubted)
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE repos SET doubted = TRUE WHERE name = $1 AND repo_id <> $2`, repo.Name, repo.ID)
	}
	return err
}

// LoseRepo records that the App no longer has a repository, unless another installation has been named for it since it was read.
// Its approvals, cleared tips and audit log stay, and its verdicts are to be reached afresh if it comes back.
func (s *Store) LoseRepo(ctx context.Context, repo KnownRepo) (lost bool, err error) {
	return s.loseRepo(ctx, repo, "TRUE")
}

// LoseIdleRepo is LoseRepo, unless the repository has jobs outstanding other than background ones.
func (s *Store) LoseIdleRepo(ctx context.Context, repo KnownRepo) (lost bool, err error) {
	return s.loseRepo(ctx, repo, `NOT EXISTS (SELECT 1 FROM queued WHERE lane IN (0, 1, 2, 3) AND installation = $2 AND repo_id = $1)`)
}

func (s *Store) loseRepo(ctx context.Context, repo KnownRepo, condition string) (lost bool, err error) {
	err = s.transactIn(ctx, repo.ID, func(tx *sql.Tx) (err error) {
		lost, err = changedRow(tx.ExecContext(ctx,
			`DELETE FROM repos WHERE repo_id = $1 AND installation = $2 AND claimed = $3 AND `+condition, repo.ID, repo.Installation, repo.Claimed))
		if lost {
			_, err = tx.ExecContext(ctx, outdate+`repo_id = $1`, repo.ID)
		}
		return err
	})
	return lost && err == nil, wrap("forget repository", err)
}
