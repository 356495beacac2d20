// Package reconcile brings check runs, workflow runs and deploys into line with what is on GitHub now.
//
// An event establishes only who approved, withdrew or pushed. Beyond that it is a hint to look
// again, so duplicated and reordered deliveries lead to the same checks. Work is done one commit at
// a time, under that commit's lock, because a check run belongs to a commit and must speak for
// every crossing that has it as its head. No job holds two locks: a cleared tip moves by compare-and-swap.
//
// Lost events are made up for in rounds: GitHub is asked to redeliver, and each repository is surveyed for differences.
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
	// lacks has what GitHub would not show to healing, once that has been logged.
	lacks sync.Map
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
func (r *Reconciler) Run(ctx context.Context, job store.Job) error {
	if job.Task != "" {
		return r.runTask(ctx, job)
	}
	return r.inRepo(ctx, job, r.revisit)
}

// revisit makes a pass at each commit that the job's subject has, or has just left, as its head.
func (r *Reconciler) revisit(ctx context.Context, repo *github.Repo, job store.Job) error {
	if job.Run != 0 {
		return r.runForDeploy(ctx, repo, job)
	}
	if job.Stray != 0 {
		if err := r.supersede(ctx, job); err != nil {
			return err
		}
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
		err := p.run(ctx)
		if err == nil {
			err = p.saveBases(ctx)
		}
		errs = append(errs, err)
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
