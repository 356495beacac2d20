package facts

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

// Runs returns as many of the commit's workflow runs as GitHub lists, and why that may not be all.
func (k *Known) Runs() (runs []github.Run, incomplete error) {
	found := askOnce(k, &k.fetched.runs, func(ctx context.Context) (listing[github.Run], error) {
		runs, err := k.from.GitHub.RunsAt(ctx, k.Head)
		return listing[github.Run]{runs, err}, nil
	})
	return found.items, found.err
}

// Run returns a workflow run, with only its id if GitHub will not show it.
func (k *Known) Run(id int64) github.Run {
	runs, _ := k.Runs()
	if i := slices.IndexFunc(runs, func(run github.Run) bool { return run.ID == id }); i >= 0 {
		return runs[i]
	}
	return ask(k, &k.fetched.unlistedRuns, id, func(ctx context.Context) (github.Run, error) {
		run, err := k.from.GitHub.Run(ctx, id)
		if github.IsFinal(err) {
			return github.Run{ID: id}, nil
		}
		return run, err
	})
}

// HasBusyJob reports whether GitHub shows a job of a run to be running, or about to.
func (k *Known) HasBusyJob(run int64) bool {
	return ask(k, &k.fetched.busyRuns, run, func(ctx context.Context) (bool, error) {
		busy, err := k.from.GitHub.HasBusyJob(ctx, run)
		if github.IsUnavailable(err) {
			return false, nil
		}
		return busy, err
	})
}

// AwaitedEnvironments returns an environment for each job that GitHub shows to wait in a run, whichever rule it waits for.
func (k *Known) AwaitedEnvironments(run int64) []string {
	return ask(k, &k.fetched.environments, run, func(ctx context.Context) ([]string, error) {
		pending, err := k.from.GitHub.PendingDeployments(ctx, run)
		if github.IsFinal(err) {
			return nil, nil
		}
		return pending, err
	})
}

// IsFromFork reports whether a run's branch is in another repository.
func (k *Known) IsFromFork(run github.Run) bool {
	return run.HeadRepo.ID != 0 && run.HeadRepo.ID != k.Repo().ID
}

// SourceOf returns a run's branch.
func (k *Known) SourceOf(run github.Run) gate.Source {
	return run.Source(k.Repo().ID)
}
