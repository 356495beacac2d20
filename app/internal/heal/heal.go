// Package heal makes up for lost events. It judges nothing itself: it finds what is out of date, and queues jobs.
//
// It works in rounds (rounds.go). Each asks GitHub to send again the deliveries that failed (redeliver.go),
// asks which repositories the App has (installation.go), and compares each with what was published (survey.go).
package heal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge"
	"github.com/holdgate/holdgate/app/internal/repos"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Healer makes up for the lost events of one App. It is safe for concurrent use.
type Healer struct {
	github  *github.App
	store   *store.Store
	log     *slog.Logger
	tracker *repos.Tracker
	judge   *judge.Judge
	// lacks has what GitHub would not show, once that has been logged.
	lacks sync.Map
}

// New returns a Healer that compares GitHub with the verdicts of the given Judge.
func New(app *github.App, db *store.Store, log *slog.Logger, tracker *repos.Tracker, j *judge.Judge) *Healer {
	return &Healer{github: app, store: db, log: log, tracker: tracker, judge: j}
}

// Run does one of the jobs of a round.
func (h *Healer) Run(ctx context.Context, job store.Job) (err error) {
	switch job.Task {
	case store.TaskHeal:
		err = h.startRound(ctx)
	case store.TaskRedeliver:
		err = h.unlessUnavailable(ctx, "redelivery", 0, h.redeliver(ctx))
	case store.TaskInstall:
		err = h.surveyInstallation(ctx, job.Repo.Installation)
	case store.TaskSurvey:
		err = h.tracker.Do(ctx, job, h.survey)
	default:
		return fmt.Errorf("unknown task %q", job.Task)
	}
	return h.untilNextRound(ctx, job, err)
}

// untilNextRound ends a failing job once a later round has queued its like, so that an outage piles none up.
func (h *Healer) untilNextRound(ctx context.Context, job store.Job, err error) error {
	if err == nil || job.Due.IsZero() || time.Since(job.Due) < healInterval || errors.Is(err, context.Canceled) {
		return err
	}
	h.log.WarnContext(ctx, "task left to the next round of healing", "task", job.Task, "error", err)
	return nil
}

// unlessUnavailable lets healing go on without what GitHub will not show, and says so once.
func (h *Healer) unlessUnavailable(ctx context.Context, what string, installation int64, err error) error {
	if !github.IsUnavailable(err) {
		return err
	}
	type lack struct {
		what         string
		installation int64
	}
	if _, said := h.lacks.LoadOrStore(lack{what, installation}, true); !said {
		h.log.WarnContext(ctx, "healing goes on without "+what+"; compare the App's permissions with app.yml", "installation", installation, "error", err)
	}
	return nil
}
