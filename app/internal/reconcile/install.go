package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// acceptInstallation queues a survey of the repositories that an event says are gained. For all else it
// has GitHub asked, since a late "suspend" must not outweigh the "unsuspend" that followed it.
func (r *Reconciler) acceptInstallation(ctx context.Context, event webhook.Event) error {
	installation := event.Installation.ID
	var gained []gate.Repo
	switch event.Action {
	case "created", "added":
		for _, repo := range slices.Concat(event.Repositories, event.RepositoriesAdded) {
			gained = append(gained, gate.Repo{ID: repo.ID, Installation: installation, Name: repo.FullName})
		}
	case "new_permissions_accepted":
		if err := r.store.OutdateVerdicts(ctx, installation); err != nil {
			return err
		}
	}
	if gained == nil { // the lists are optional
		return r.store.Enqueue(ctx, roundJob(store.TaskInstall, installation))
	}
	if err := r.store.NoteRepos(ctx, gained); err != nil {
		return err
	}
	return r.queueSurveys(ctx, installation, gained)
}

// surveyInstallation makes the store's list of an installation's repositories GitHub's, and queues a survey of each.
func (r *Reconciler) surveyInstallation(ctx context.Context, installation int64) error {
	ctx, unlock, err := r.store.Lock(ctx, fmt.Sprint("installation/", installation))
	if err != nil {
		return err
	}
	defer unlock()
	// Read first, so that one which is added meanwhile is not taken for lost.
	stored, err := r.store.ReposOf(ctx, installation)
	if err != nil {
		return err
	}
	repos, err := r.github.InstalledOn(ctx, installation)
	switch {
	case err == nil || errors.Is(err, github.ErrShutOut):
		err = r.takeStock(ctx, stored, repos)
	case r.unlessUnavailable(ctx, "the list of repositories", installation, err) == nil:
		for _, known := range stored {
			repos = append(repos, known.Repo)
		}
		err = nil
	}
	if err != nil {
		return err
	}
	return r.queueSurveys(ctx, installation, repos)
}

func (r *Reconciler) takeStock(ctx context.Context, stored []store.KnownRepo, listed []gate.Repo) error {
	unlisted := map[int64]store.KnownRepo{}
	for _, known := range stored {
		unlisted[known.ID] = known
	}
	for _, repo := range listed {
		if known := unlisted[repo.ID]; known.Doubted || known.With(repo) != known.Repo {
			if err := r.store.SaveRepo(ctx, known.With(repo)); err != nil {
				return err
			}
		}
		delete(unlisted, repo.ID)
	}
	for _, known := range unlisted {
		if err := r.takeUnlisted(ctx, known); err != nil {
			return err
		}
	}
	return nil
}

// takeUnlisted leaves it to a repository's own jobs to find out if it may have been transferred, or if it has events
// to work on. A list can lag, or shift while it is read, and its word alone must not end those.
func (r *Reconciler) takeUnlisted(ctx context.Context, known store.KnownRepo) error {
	if known.Claimed == 0 {
		if lost, err := r.store.LoseIdleRepo(ctx, known); err != nil {
			return err
		} else if lost {
			r.logLoss(ctx, known)
			return nil
		}
	}
	return r.store.Enqueue(ctx, store.Job{Task: store.TaskSurvey, Repo: known.Repo})
}

func (r *Reconciler) queueSurveys(ctx context.Context, installation int64, repos []gate.Repo) error {
	var jobs []store.Job
	for _, repo := range repos {
		jobs = append(jobs, store.Job{Task: store.TaskSurvey, Repo: repo})
	}
	return r.store.Pace(ctx, installation, callsPerSurvey, jobs)
}
