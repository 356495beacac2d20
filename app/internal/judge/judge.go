// Package judge judges a commit and applies the verdict to its check runs, workflow runs and deploys.
//
// Work is done one commit at a time, under that commit's lock, because a check run belongs to a commit and must
// speak for every crossing that has it as its head. No job holds two locks: a cleared tip moves by compare-and-swap.
package judge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Judge turns jobs into check runs. It is safe for concurrent use.
type Judge struct {
	store   *store.Store
	floor   *policy.Floor
	log     *slog.Logger
	metrics *metrics.Metrics
	derived *detectors.Cache
	reports *lru.Cache[scanKey, keptReport]
}

// New returns a Judge. floor is the operator's policy, or nil.
func New(db *store.Store, floor *policy.Floor, log *slog.Logger, counts *metrics.Metrics) *Judge {
	const keptReports = 256
	reports, _ := lru.New[scanKey, keptReport](keptReports) // fails only for a size below 1
	return &Judge{store: db, floor: floor, log: log, metrics: counts, derived: detectors.NewCache(), reports: reports}
}

// Run makes a pass at each commit that the job's subject has, or has just left, as its head.
func (j *Judge) Run(ctx context.Context, repo *github.Repo, job store.Job) error {
	if job.Run != 0 {
		return j.runForDeploy(ctx, repo, job)
	}
	if job.Stray != 0 {
		if err := j.supersede(ctx, job); err != nil {
			return err
		}
	}
	heads, err := j.headsOf(ctx, repo, job)
	if err != nil {
		return err
	}
	var errs []error
	settled := "" // the head at which the subject was found
	for len(heads) > 0 {
		p := j.newPass(repo, job, heads[0])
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
func (j *Judge) headsOf(ctx context.Context, repo *github.Repo, job store.Job) ([]string, error) {
	heads, err := j.store.Heads(ctx, repo.ID, job.Subject)
	switch {
	case err != nil:
		return nil, err
	case job.Head != "":
		return append([]string{job.Head}, slices.DeleteFunc(heads, func(head string) bool { return head == job.Head })...), nil
	case len(heads) > 0:
		return heads, nil
	}
	k, err := kindOf(job.Subject)
	if err != nil {
		return nil, err
	}
	crossing, err := k.locate(ctx, j.newPass(repo, job, ""), job.Subject, nil)
	return []string{crossing.Head}, err
}

// runForDeploy does the job of a deploy's request, at the run's own commit. If GitHub will not show
// the run, the commit that the event names is at least a place for the button.
func (j *Judge) runForDeploy(ctx context.Context, repo *github.Repo, job store.Job) error {
	run, err := repo.Run(ctx, job.Run)
	if github.IsFinal(err) && job.Head != "" {
		run = github.Run{ID: job.Run, HeadSHA: job.Head}
	} else if err != nil {
		return err
	}
	p := j.newPass(repo, job, run.HeadSHA)
	p.requester = run
	return p.run(ctx)
}

// supersede has the next pass at the job's commit publish again. It takes the commit's lock, so that a run
// which was on its way has been confirmed by then, and its id shows which came last.
func (j *Judge) supersede(ctx context.Context, job store.Job) error {
	ctx, unlock, err := j.store.Lock(ctx, fmt.Sprintf("%d/%s", job.Repo.ID, job.Head))
	if err != nil {
		return err
	}
	defer unlock()
	return j.store.Unconfirm(ctx, job.Repo.ID, job.Head, job.Check, job.Stray)
}
