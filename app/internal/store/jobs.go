package store

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/queue"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// What the queue's users need of it.
type (
	// A Job is a piece of work that outlives restarts.
	Job = queue.Job
	// A Task is a job's work where that is not to judge a commit.
	Task = queue.Task
	// Wait is the error that a job returns to be run again at a given time.
	Wait = queue.Wait
)

// ErrUnfinished is what a job returns to be run again shortly, though nothing has gone wrong.
var ErrUnfinished = queue.ErrUnfinished

// The tasks. Their names are stored data.
const (
	// TaskHeal starts a round of healing.
	TaskHeal Task = "heal"
	// TaskRedeliver asks GitHub again for the deliveries that failed.
	TaskRedeliver Task = "redeliver"
	// TaskInstall finds the repositories of the installation in Job.Repo.
	TaskInstall Task = "install"
	// TaskSurvey compares a repository on GitHub with what has been published, and queues a job for each difference.
	TaskSurvey Task = "survey"
	// TaskSweep has open pull requests judged again, if what came to the job's protected branch calls for that.
	TaskSweep Task = "sweep"
	// TaskComment writes the comment of the job's pull request.
	TaskComment Task = "comment"
)

// enqueueHeads queues a job for each commit that a query selects.
func (s *Store) enqueueHeads(ctx context.Context, tx *sqldb.Tx, repo gate.Repo, query, key string) error {
	heads, err := sqldb.Column[string](ctx, tx, query, repo.ID, key)
	if err != nil {
		return err
	}
	for _, head := range slices.Compact(slices.Sorted(slices.Values(heads))) {
		if err := s.EnqueueIn(ctx, tx, Job{Repo: repo, Head: head}); err != nil {
			return err
		}
	}
	return nil
}
