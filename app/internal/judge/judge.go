package judge

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Judge turns jobs into check runs. It is safe for concurrent use.
type Judge struct {
	store   *store.Store
	floor   *policy.Floor
	log     *slog.Logger
	metrics *metrics.Metrics
	kept    *scanCache
}

// New returns a Judge. floor is the operator's policy, or nil.
func New(db *store.Store, floor *policy.Floor, log *slog.Logger, counts *metrics.Metrics) *Judge {
	return &Judge{store: db, floor: floor, log: log, metrics: counts, kept: newScanCache()}
}

// Run makes a pass at each commit that the job's subject has, or has just left, as its head.
func (j *Judge) Run(ctx context.Context, repo *github.Repo, job store.Job) error {
	if job.Run != 0 {
		return j.runForDeploy(ctx, repo, job)
	}
	if job.Stray != 0 {
		if err := j.newView(repo, job, job.Head).supersede(ctx); err != nil {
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
			err = j.saveBases(ctx, p)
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

// StartGuarding gives the default branch its first cleared tip, unless the repository is empty.
func (j *Judge) StartGuarding(ctx context.Context, repo *github.Repo, job store.Job) error {
	if _, err := j.newView(repo, job, "").protected(ctx, repo.DefaultBranch); !errors.Is(err, errNoBranch) {
		return err
	}
	return nil
}

// LastPolicy returns the repository's last valid policy under the floor, without calling GitHub. Even with an error, there is one.
func (j *Judge) LastPolicy(ctx context.Context, repo *github.Repo) (*policy.Policy, error) {
	r, err := j.newView(repo, store.Job{}, "").lastRules(ctx)
	return r.policy, err
}
