package reconcile

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// fromEcho is for GitHub's news of a run that we created. That calls for work only if the run is a stray: its request
// seemed to fail or its server died, and GitHub carried it out after that of a newer verdict.
func (r *Reconciler) fromEcho(ctx context.Context, repo int64, check *webhook.CheckRun) (store.Delivery, error) {
	runs, err := r.store.LatestRuns(ctx, repo, check.HeadSHA)
	latest, shown := runs[check.Name]
	if err != nil || !shown || latest.ExternalID == check.ExternalID || latest.GitHubID >= check.ID {
		return store.Delivery{}, err
	}
	// A run that this database never made is left alone, or two servers of one App would answer each other without end.
	run, known, err := r.store.FindRun(ctx, repo, check.HeadSHA, check.ExternalID, check.ID)
	if err != nil || !known || latest.GitHubID == 0 && run.GitHubID == check.ID {
		return store.Delivery{}, err
	}
	return store.Delivery{Job: store.Job{Subject: latest.Subject, Head: check.HeadSHA, Stray: check.ID, Check: check.Name}}, nil
}

// supersede has the next pass at the job's commit publish again. It takes the commit's lock, so that a run
// which was on its way has been confirmed by then, and its id shows which came last.
func (r *Reconciler) supersede(ctx context.Context, job store.Job) error {
	ctx, unlock, err := r.store.Lock(ctx, fmt.Sprintf("%d/%s", job.Repo.ID, job.Head))
	if err != nil {
		return err
	}
	defer unlock()
	return r.store.Unconfirm(ctx, job.Repo.ID, job.Head, job.Check, job.Stray)
}
