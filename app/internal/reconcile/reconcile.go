// Package reconcile brings check runs, workflow runs and deploys into line with what is on GitHub now.
//
// An event establishes only who approved, withdrew or pushed. Beyond that it is a hint to look
// again, so duplicated and reordered deliveries lead to the same checks. Work is done one commit at
// a time, under that commit's lock, because a check run belongs to a commit and must speak for
// every crossing that has it as its head. No job holds two locks: a cleared tip moves by compare-and-swap.
package reconcile

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Reconciler turns deliveries into jobs, and jobs into check runs. It is safe for concurrent use.
type Reconciler struct {
	appID   int64
	github  *github.App
	store   *store.Store
	log     *slog.Logger
	metrics *metrics.Metrics
	derived *detectors.Cache
	reports *lru.Cache[scanKey, keptReport]
	floor   *policy.Floor
	// floorModes has, by repository id, the floor's mode when applyFloor last acted.
	floorModes sync.Map
}

// New returns a Reconciler for the App with the given id.
func New(appID int64, app *github.App, db *store.Store, log *slog.Logger, counts *metrics.Metrics) *Reconciler {
	const keptReports = 256
	reports, _ := lru.New[scanKey, keptReport](keptReports) // fails only for a size below 1
	return &Reconciler{appID: appID, github: app, store: db, log: log, metrics: counts, derived: detectors.NewCache(), reports: reports}
}

// SetFloor sets the operator's policy, which may be nil. Call it before any other method.
func (r *Reconciler) SetFloor(floor *policy.Floor) { r.floor = floor }

// Run does a job. After an error the job must be run again, and that is always safe.
// A job for a repository that the App has lost just ends: to regain it starts a survey.
func (r *Reconciler) Run(ctx context.Context, job store.Job) error {
	repo := r.github.Repo(job.Repo)
	err := r.do(ctx, repo, job)
	if err != nil && repo.IsGone(ctx, err) {
		r.log.WarnContext(ctx, "job ended; the App is no longer installed on the repository",
			"delivery", job.Delivery, "repo", repo.Name, "subject", job.Subject, "error", err)
		return nil
	}
	return err
}

// do revisits each commit that the job's subject has, or has just left, as its head.
func (r *Reconciler) do(ctx context.Context, repo *github.Repo, job store.Job) error {
	switch {
	case job.Task != "":
		return r.runTask(ctx, repo, job)
	case job.Recover:
		return errors.Join(r.findWaiting(ctx, repo), r.applyFloor(ctx, repo))
	case job.Run != 0:
		return r.runForDeploy(ctx, repo, job)
	}
	heads, err := r.headsOf(ctx, repo, job)
	if err != nil {
		return err
	}
	var errs []error
	settled := "" // the head at which the subject was found
	for len(heads) > 0 {
		p := r.newPass(repo, job, heads[0])
		p.former, heads = settled != "", heads[1:]
		errs = append(errs, p.run(ctx))
		if p.subjectHead == p.head {
			settled = p.head
		} else if next := p.subjectHead; next != "" && next != settled && !slices.Contains(heads, next) {
			heads = append(heads, next)
		}
	}
	return errors.Join(errs...)
}

// headsOf returns the commits to start from, the likeliest first.
func (r *Reconciler) headsOf(ctx context.Context, repo *github.Repo, job store.Job) ([]string, error) {
	heads, err := r.store.Heads(ctx, repo.ID, job.Subject)
	switch {
	case err != nil:
		return nil, err
	case job.Head != "":
		return append([]string{job.Head}, slices.DeleteFunc(heads, func(head string) bool { return head == job.Head })...), nil
	case len(heads) > 0:
		return heads, nil
	}
	k, key, err := kindOf(job.Subject)
	if err != nil {
		return nil, err
	}
	crossing, err := k.locate(ctx, r.newPass(repo, job, ""), key, nil)
	return []string{crossing.Head}, err
}
