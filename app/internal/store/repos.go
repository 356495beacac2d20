package store

import (
	"cmp"
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/queue"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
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

func (k *KnownRepo) fields() []any {
	return []any{&k.ID, &k.Installation, &k.Name, &k.DefaultBranch, &k.URL, &k.Doubted, &k.Claimed}
}

// Repo returns a repository, unless the App has lost it or never had it.
func (s *Store) Repo(ctx context.Context, id int64) (repo KnownRepo, found bool, err error) {
	return readRepo(ctx, s.db, id)
}

func readRepo(ctx context.Context, db sqldb.Querier, id int64) (repo KnownRepo, found bool, err error) {
	repo, found, err = sqldb.First(ctx, db, (*KnownRepo).fields, selectRepos+`WHERE repo_id = $1`, id)
	return repo, found, sqldb.Wrap("read repositories", err)
}

// ReposOf returns the repositories of an installation.
func (s *Store) ReposOf(ctx context.Context, installation int64) ([]KnownRepo, error) {
	repos, err := sqldb.All(ctx, s.db, (*KnownRepo).fields, selectRepos+`WHERE installation = $1 ORDER BY repo_id`, installation)
	return repos, sqldb.Wrap("read repositories", err)
}

// Installations returns the installations that have repositories.
func (s *Store) Installations(ctx context.Context) ([]int64, error) {
	ids, err := sqldb.Column[int64](ctx, s.db, `SELECT DISTINCT installation FROM repos ORDER BY installation`)
	return ids, sqldb.Wrap("read installations", err)
}

// NoteRepos records what an event says of repositories.
func (s *Store) NoteRepos(ctx context.Context, repos []gate.Repo) error {
	return sqldb.Wrap("store repositories", s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		for _, repo := range repos {
			if err := noteRepo(ctx, tx, repo); err != nil {
				return err
			}
		}
		return nil
	}))
}

// noteRepo never replaces a description, since an event may be days old. It casts doubt on one that differs.
func noteRepo(ctx context.Context, tx *sqldb.Tx, said gate.Repo) error {
	known, found, err := readRepo(ctx, tx, said.ID)
	switch {
	case err != nil:
	case !found:
		err = saveRepo(ctx, tx, KnownRepo{Repo: said, Doubted: true})
	case known.Installation != said.Installation:
		err = tx.Exec(ctx, `UPDATE repos SET doubted = TRUE, claimed = $2 WHERE repo_id = $1`, said.ID, said.Installation)
	case known.With(said) != known.Repo:
		err = tx.Exec(ctx, doubtRepo, said.ID)
	}
	return err
}

const doubtRepo = `UPDATE repos SET doubted = TRUE WHERE repo_id = $1 AND NOT doubted`

// DoubtRepo has a repository's next job ask GitHub for its description.
func (s *Store) DoubtRepo(ctx context.Context, id int64) error {
	err := s.db.ExecIn(ctx, id, doubtRepo, id)
	return sqldb.Wrap("doubt repository", err)
}

// SaveRepo records a description that GitHub has confirmed. It takes the whole database, since it may write the rows of namesakes.
func (s *Store) SaveRepo(ctx context.Context, repo gate.Repo) error {
	return sqldb.Wrap("store repository", s.db.Transact(ctx, func(tx *sqldb.Tx) error { return saveRepo(ctx, tx, KnownRepo{Repo: repo}) }))
}

// saveRepo also casts doubt on any other repository that is known by the name.
func saveRepo(ctx context.Context, tx *sqldb.Tx, repo KnownRepo) error {
	err := tx.Exec(ctx, `
		INSERT INTO repos (repo_id, installation, name, default_branch, url, doubted) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo_id) DO UPDATE SET installation = $2, name = $3, default_branch = $4, url = $5, doubted = $6, claimed = 0`,
		repo.ID, repo.Installation, repo.Name, repo.DefaultBranch, repo.URL, repo.Doubted)
	if err == nil {
		err = tx.Exec(ctx, `UPDATE repos SET doubted = TRUE WHERE name = $1 AND repo_id <> $2`, repo.Name, repo.ID)
	}
	return err
}

// LoseRepo records that the App no longer has a repository, unless another installation has been named for it since it was read.
// Its approvals, cleared tips and audit log stay, and its verdicts are to be reached afresh if it comes back.
func (s *Store) LoseRepo(ctx context.Context, repo KnownRepo) (lost bool, err error) {
	err = s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) (err error) {
		lost, err = loseRepo(ctx, tx, repo)
		return err
	})
	return lost && err == nil, sqldb.Wrap("forget repository", err)
}

// LoseIdleRepo is LoseRepo, unless the repository has jobs outstanding other than background ones.
func (s *Store) LoseIdleRepo(ctx context.Context, repo KnownRepo) (lost bool, err error) {
	err = s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		busy, err := queue.Outstanding(ctx, tx, repo.Repo)
		if err == nil && !busy {
			lost, err = loseRepo(ctx, tx, repo)
		}
		return err
	})
	return lost && err == nil, sqldb.Wrap("forget repository", err)
}

func loseRepo(ctx context.Context, tx *sqldb.Tx, repo KnownRepo) (lost bool, err error) {
	lost, err = tx.Change(ctx, `DELETE FROM repos WHERE repo_id = $1 AND installation = $2 AND claimed = $3`, repo.ID, repo.Installation, repo.Claimed)
	if lost {
		err = tx.Exec(ctx, outdate+`repo_id = $1`, repo.ID)
	}
	return lost, err
}
