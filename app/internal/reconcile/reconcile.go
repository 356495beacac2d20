// Package reconcile hands each job to the package that does it: judge, comment or heal.
// Package repos first finds the repository that the job is for.
package reconcile

import (
	"context"
	"log/slog"

	"github.com/holdgate/holdgate/app/internal/comment"
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/heal"
	"github.com/holdgate/holdgate/app/internal/judge"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/repos"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Config is what a Reconciler works with.
type Config struct {
	AppID   int64
	GitHub  *github.App
	Store   *store.Store
	Log     *slog.Logger
	Metrics *metrics.Metrics
	// Defaults and Floor are the operator's, and either may be nil.
	Defaults *policy.Defaults
	Floor    *policy.Floor
	// PagesURL is where people reach the server, or "" if its pages are off.
	PagesURL string
}

// A Reconciler runs jobs. It is safe for concurrent use.
type Reconciler struct {
	// Healer also queues jobs of its own, once it is told to Tend.
	Healer *heal.Healer

	tracker  *repos.Tracker
	judge    *judge.Judge
	comments *comment.Writer
	log      *slog.Logger
}

// New returns a Reconciler.
func New(c Config) *Reconciler {
	tracker, j := repos.NewTracker(c.GitHub, c.Store, c.Log), judge.New(c.Store, gate.Operator{Defaults: c.Defaults, Floor: c.Floor, PagesURL: c.PagesURL}, c.Log, c.Metrics)
	return &Reconciler{
		Healer:  heal.New(c.GitHub, c.Store, c.Log, tracker, j),
		tracker: tracker, judge: j, comments: comment.NewWriter(c.AppID, c.Store), log: c.Log,
	}
}

// Run does a job. After an error the job must be run again, and that is always safe.
func (r *Reconciler) Run(ctx context.Context, job store.Job) error {
	if job.IsHopeless && job.Task != "" {
		return nil // no check depends on it alone
	}
	switch job.Task {
	case "": // the job is to judge a commit
		return r.tracker.Do(ctx, job, r.runJudge)
	case store.TaskSweep:
		return r.unlessRefused(ctx, job, r.tracker.Do(ctx, job, r.runJudge))
	case store.TaskComment:
		return r.unlessRefused(ctx, job, r.tracker.Do(ctx, job, r.comments.Write))
	default:
		return r.Healer.Run(ctx, job)
	}
}

// unlessRefused logs and leaves what GitHub refuses for good.
func (r *Reconciler) unlessRefused(ctx context.Context, job store.Job, err error) error {
	if !github.IsUnavailable(err) {
		return err
	}
	r.log.WarnContext(ctx, "task refused; compare the installation's permissions with app.yml", "task", job.Task, "subject", job.Subject, "error", err)
	return nil
}
