package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// What paced jobs are expected to cost in API calls. Most of a survey's are conditional, and so free.
const (
	callsPerSurvey = 1
	callsPerPull   = 12
)

// runTask does a job that publishes no verdict.
func (r *Reconciler) runTask(ctx context.Context, job store.Job) error {
	switch job.Task {
	case store.TaskHeal:
		return r.untilNextRound(ctx, job, r.startRound(ctx))
	case store.TaskRedeliver:
		return r.untilNextRound(ctx, job, r.unlessUnavailable(ctx, "redelivery", 0, r.redeliver(ctx)))
	case store.TaskInstall:
		return r.untilNextRound(ctx, job, r.surveyInstallation(ctx, job.Repo.Installation))
	case store.TaskSurvey:
		return r.untilNextRound(ctx, job, r.inRepo(ctx, job, r.survey))
	case store.TaskSweep:
		return r.unlessRefused(ctx, job, r.inRepo(ctx, job, func(ctx context.Context, repo *github.Repo, job store.Job) error {
			return r.newPass(repo, job, "").sweep(ctx)
		}))
	case store.TaskComment:
		return r.unlessRefused(ctx, job, r.inRepo(ctx, job, r.writeComment))
	}
	return fmt.Errorf("unknown task %q", job.Task)
}

// untilNextRound ends a failing job once a later round has queued its like, so that an outage piles none up.
func (r *Reconciler) untilNextRound(ctx context.Context, job store.Job, err error) error {
	if err == nil || job.Due.IsZero() || time.Since(job.Due) < healInterval || errors.Is(err, context.Canceled) {
		return err
	}
	r.log.WarnContext(ctx, "task left to the next round of healing", "task", job.Task, "error", err)
	return nil
}

// unlessRefused logs and leaves what GitHub refuses for good.
func (r *Reconciler) unlessRefused(ctx context.Context, job store.Job, err error) error {
	if !github.IsUnavailable(err) {
		return err
	}
	r.log.WarnContext(ctx, "task refused; compare the installation's permissions with app.yml", "task", job.Task, "subject", job.Subject, "error", err)
	return nil
}

// judgeOpenPulls queues paced jobs for the open pull requests into a branch, or for all if that is "".
func (r *Reconciler) judgeOpenPulls(ctx context.Context, repo *github.Repo, into string) error {
	pulls, err := repo.OpenPulls(ctx)
	if err != nil {
		return err
	}
	var jobs []store.Job
	for _, pull := range pulls {
		if (into == "" || pull.Target() == into) && github.IsObjectID(pull.Head.SHA) {
			jobs = append(jobs, store.Job{Repo: repo.Repo, Subject: pullSubject(pull.Number), Head: pull.Head.SHA})
		}
	}
	return r.store.Pace(ctx, repo.Installation, callsPerPull, jobs)
}
