package judge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/checks"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Job is one of the kinds of work that a Judge does.
type Job interface {
	do(ctx context.Context, j *Judge, repo *github.Repo) error
}

// Do does a job. After an error it must be done again, and that is always safe.
func (j *Judge) Do(ctx context.Context, repo *github.Repo, job Job) error {
	return job.do(ctx, j, repo)
}

// An Origin is what every kind of job keeps of the stored one.
type Origin struct {
	Delivery string
	Received time.Time
	Crashes  int
}

// OriginOf returns that of a stored job.
func OriginOf(job store.Job) Origin { return Origin{job.Delivery, job.Received, job.Crashes} }

func (o Origin) occasion() facts.Occasion {
	return facts.Occasion{Delivery: o.Delivery, Received: o.Received, Crashes: o.Crashes}
}

// A CommitJob brings one commit up to date, whatever is there.
type CommitJob struct {
	Origin
	Head string
	// Republish asks for new check runs, and AboutRuns says that something has happened to the commit's workflow runs.
	Republish, AboutRuns bool
}

func (job CommitJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	o := job.occasion()
	o.Head, o.IsNew, o.Republish, o.AboutRuns = job.Head, true, job.Republish, job.AboutRuns
	return j.newVisit(repo, o).run(ctx)
}

// A DeployJob answers a workflow run that waits to deploy, at the run's own commit.
type DeployJob struct {
	Origin
	Run int64
	// Head is the commit that the event names. If GitHub will not show the run, it is at least a place for the button.
	Head string
}

func (job DeployJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	run, err := repo.Run(ctx, job.Run)
	if github.IsFinal(err) && job.Head != "" {
		run = github.Run{ID: job.Run, HeadSHA: job.Head}
	} else if err != nil {
		return err
	}
	if err := j.store.TieDeploys(ctx, repo.ID, run.ID, run.HeadSHA, run.Source(repo.ID), nil); err != nil {
		return err
	}
	o := job.occasion()
	o.Head, o.Requester = run.HeadSHA, run
	return j.newVisit(repo, o).run(ctx)
}

// A StrayJob publishes a check again, over a run of ours that may have landed after a newer one.
type StrayJob struct {
	SubjectJob
	// Check is its name, and Stray GitHub's id for the run.
	Check string
	Stray int64
}

func (job StrayJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	// Under the commit's lock, a run which was on its way has been confirmed, and its id shows which came last.
	locked, unlock, err := j.lock(ctx, repo, job.Head)
	if err != nil {
		return err
	}
	err = j.store.Unconfirm(locked, repo.ID, job.Head, job.Check, job.Stray)
	if unlock(); err != nil {
		return err
	}
	return job.SubjectJob.do(ctx, j, repo)
}

// A HopelessJob takes the place of one that the server keeps dying in. It judges nothing, and leaves no success standing.
type HopelessJob struct {
	Origin
	// Either may be empty.
	Subject gate.Subject
	Head    string
}

func (job HopelessJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	heads, err := j.store.Heads(ctx, repo.ID, job.Subject)
	if job.Head != "" {
		heads = putFirst(heads, job.Head)
	}
	return errors.Join(err, each(heads, func(head store.Head) error {
		ctx, unlock, err := j.lock(ctx, repo, head.Commit)
		if err != nil {
			return err
		}
		defer unlock()
		o := job.occasion()
		o.Subject, o.Head = job.Subject, head.Commit
		v := j.newVisit(repo, o)
		return v.doEach(ctx, func() effects.List { return checks.GiveUp(v.known) })
	}))
}

// A SweepJob has open pull requests judged again, if what has come to a protected branch calls for that.
type SweepJob struct {
	Origin
	Branch string
}

func (job SweepJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	o := job.occasion()
	o.Subject = gate.PushSubject(job.Branch)
	ctx, unlock, err := j.lock(ctx, repo, string(o.Subject))
	if err != nil {
		return err
	}
	defer unlock()
	v := j.newVisit(repo, o)
	if err := v.advance(ctx, job.Branch); err != nil {
		return err
	}
	return v.do(ctx, func() effects.List { return tips.Sweep(v.known, job.Branch) })
}

// lock takes the lock of a commit or a subject, among all replicas.
func (j *Judge) lock(ctx context.Context, repo *github.Repo, name string) (context.Context, func(), error) {
	return j.store.Lock(ctx, fmt.Sprintf("%d/%s", repo.ID, name))
}
