package reconcile

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge"
	"github.com/holdgate/holdgate/app/internal/store"
)

// decode tells from the fields of a stored job which kind of a judge's it is.
func decode(job store.Job) judge.Job {
	origin := judge.OriginOf(job)
	subject := judge.SubjectJob{Origin: origin, Subject: job.Subject, Head: job.Head, Republish: job.Republish}
	switch {
	case job.IsHopeless:
		return judge.HopelessJob{Origin: origin, Subject: job.Subject, Head: job.Head}
	case job.Task == store.TaskSweep:
		return judge.SweepJob{Origin: origin, Branch: job.Subject.Branch()}
	case job.Run != 0:
		return judge.DeployJob{Origin: origin, Run: job.Run, Head: job.Head}
	case job.Stray != 0:
		return judge.StrayJob{SubjectJob: subject, Check: job.Check, Stray: job.Stray}
	case job.Looks != 0:
		return judge.LateHeadJob{Origin: origin, Subject: job.Subject, Head: job.Head, Seen: job.Seen, Looks: job.Looks}
	case job.Subject == "":
		return judge.CommitJob{Origin: origin, Head: job.Head, Republish: job.Republish, AboutRuns: job.Runs}
	}
	return subject
}

func (r *Reconciler) runJudge(ctx context.Context, repo *github.Repo, job store.Job) error {
	return r.judge.Do(ctx, repo, decode(job))
}
