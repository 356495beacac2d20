// Package repos follows repositories as they are renamed, transferred, lost and regained, so that
// a job always reaches the repository that it was queued for and never another of the same name.
package repos

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Tracker keeps the store's list of repositories true. It is safe for concurrent use.
type Tracker struct {
	github *github.App
	store  *store.Store
	log    *slog.Logger
}

// NewTracker returns a Tracker for the repositories of an App.
func NewTracker(app *github.App, db *store.Store, log *slog.Logger) *Tracker {
	return &Tracker{github: app, store: db, log: log}
}

// nameLifetime is how long an event that agrees with the store vouches for a repository's name.
// Any other job first asks GitHub whose the name is.
const nameLifetime = 10 * time.Second

var errLost = errors.New("the App no longer has the repository")

// Do runs a job in its repository, under the name and installation that this has now.
// If the App has lost it, the job just ends: a survey makes up for that if it comes back.
func (t *Tracker) Do(ctx context.Context, job store.Job, do func(context.Context, *github.Repo, store.Job) error) error {
	known, found, err := t.store.Repo(ctx, job.Repo.ID)
	if err != nil || !found {
		return err
	}
	vouched := job.Task == "" && time.Since(job.Received) < nameLifetime && known.With(job.Repo) == known.Repo
	if known.Doubted || !vouched {
		known, err = t.confirm(ctx, known, job, vouched)
	}
	if err == nil {
		job.Repo = known.Repo
		err = t.explainFailure(ctx, known, job, do(ctx, t.github.Repo(known.Repo), job))
	}
	if errors.Is(err, errLost) {
		return nil
	}
	return err
}

// explainFailure returns errLost in place of a job's error if that is its cause.
func (t *Tracker) explainFailure(ctx context.Context, known store.KnownRepo, job store.Job, cause error) (err error) {
	switch {
	case errors.Is(cause, github.ErrNotFound):
		_, err = t.confirm(ctx, known, job, false) // which mostly spares the list, a call for each hundred repositories
	case github.MayMeanLoss(cause):
		_, err = t.search(ctx, known, job, cause)
	}
	if errors.Is(err, errLost) {
		return err
	}
	return cause
}

// confirm asks GitHub for the repository by its name. That says nothing of the installation, since any can read a public one.
// A job that is vouched for goes ahead if GitHub will not say.
func (t *Tracker) confirm(ctx context.Context, known store.KnownRepo, job store.Job, vouched bool) (store.KnownRepo, error) {
	described, err := t.github.Repo(known.Repo).Describe(ctx)
	switch {
	case err == nil && known.Installation == job.Repo.Installation && known.Claimed == 0:
		return t.adopt(ctx, known, described)
	case vouched && known.Claimed == 0 && github.IsUnavailable(err):
		return known, nil
	case err == nil || github.MayMeanLoss(err) || github.IsUnavailable(err):
		return t.search(ctx, known, job, err)
	}
	return known, err
}

// search looks for the repository by its id, in each installation that has been named for it.
func (t *Tracker) search(ctx context.Context, known store.KnownRepo, job store.Job, cause error) (store.KnownRepo, error) {
	untold := false
	for _, installation := range slices.Compact([]int64{cmp.Or(known.Claimed, job.Repo.Installation), job.Repo.Installation, known.Installation}) {
		repos, err := t.github.InstalledOn(ctx, installation)
		switch i := slices.IndexFunc(repos, func(repo gate.Repo) bool { return repo.ID == known.ID }); {
		case i >= 0:
			return t.adopt(ctx, known, repos[i])
		case github.IsUnavailable(err):
			untold = true
		case err != nil && !errors.Is(err, github.ErrShutOut):
			return known, err
		}
	}
	// Where GitHub keeps no lists, an event's word is all there is.
	said := known.Repo
	if !job.Received.IsZero() {
		said = known.With(job.Repo)
	}
	if untold && (said.Name != known.Name || !errors.Is(cause, github.ErrNameReused)) {
		return t.adopt(ctx, known, said)
	}
	if lost, err := t.store.LoseRepo(ctx, known); !lost {
		return known, cmp.Or(err, store.ErrUnfinished)
	}
	t.logLoss(ctx, known)
	return known, errLost
}

// adopt stores a newer description. Verdicts rest on the default branch and, through the floor, on the name, so a change of either calls for a survey.
func (t *Tracker) adopt(ctx context.Context, known store.KnownRepo, described gate.Repo) (store.KnownRepo, error) {
	now := store.KnownRepo{Repo: known.With(described)}
	if now == known {
		return known, nil
	}
	err := t.store.SaveRepo(ctx, now.Repo)
	if err == nil && (now.Name != known.Name || known.DefaultBranch != "" && now.DefaultBranch != known.DefaultBranch) {
		err = t.store.Enqueue(ctx, store.Job{Task: store.TaskSurvey, Repo: now.Repo})
	}
	return now, err
}

func (t *Tracker) logLoss(ctx context.Context, repo store.KnownRepo) {
	t.log.WarnContext(ctx, "repository no longer guarded: it is deleted, archived, or in no active installation",
		"name", repo.Name, "installation", repo.Installation)
}
