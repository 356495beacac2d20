package repos

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
)

// callsPerSurvey is what a survey is expected to cost in API calls. Its reads are conditional, and so paid for
// only in the one round of six that has a new token.
const callsPerSurvey = 1

// QueueSurveys queues a paced survey of each of some repositories of an installation.
func QueueSurveys(ctx context.Context, db *store.Store, installation int64, repos []gate.Repo) error {
	var jobs []store.Job
	for _, repo := range repos {
		jobs = append(jobs, store.Job{Task: store.TaskSurvey, Repo: repo})
	}
	return db.Pace(ctx, installation, callsPerSurvey, jobs)
}

// QueueRecheck queues a job that asks GitHub which repositories an installation has.
// It is dated, so that if it keeps failing it can give way to a later one.
func QueueRecheck(ctx context.Context, db *store.Store, installation int64) error {
	return db.Enqueue(ctx, store.Job{Task: store.TaskInstall, Repo: gate.Repo{Installation: installation}, Due: time.Now().UTC()})
}

// TakeStock brings the stored repositories of an installation into line with those that GitHub lists.
func (t *Tracker) TakeStock(ctx context.Context, stored []store.KnownRepo, listed []gate.Repo) error {
	unlisted := map[int64]store.KnownRepo{}
	for _, known := range stored {
		unlisted[known.ID] = known
	}
	for _, repo := range listed {
		if known := unlisted[repo.ID]; known.Doubted || known.With(repo) != known.Repo {
			if err := t.store.SaveRepo(ctx, known.With(repo)); err != nil {
				return err
			}
		}
		delete(unlisted, repo.ID)
	}
	for _, known := range unlisted {
		if err := t.takeUnlisted(ctx, known); err != nil {
			return err
		}
	}
	return nil
}

// takeUnlisted leaves it to a repository's own jobs to find out if it may have been transferred, or if it has events
// to work on. A list can lag, or shift while it is read, and its word alone must not end those.
func (t *Tracker) takeUnlisted(ctx context.Context, known store.KnownRepo) error {
	if known.Claimed == 0 {
		if lost, err := t.store.LoseIdleRepo(ctx, known); err != nil {
			return err
		} else if lost {
			t.logLoss(ctx, known)
			return nil
		}
	}
	return t.store.Enqueue(ctx, store.Job{Task: store.TaskSurvey, Repo: known.Repo})
}
