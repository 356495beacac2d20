package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Task is a job's work where that is not to judge a commit.
type Task string

// The tasks.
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

// A Sweep is how far a protected branch's changes have been passed on to the open pull requests.
type Sweep struct {
	// Tip and Cleared are the branch's tip and cleared tip at that time.
	Tip, Cleared string
}

// LastSweep returns the latest sweep of a protected branch. Before any, that is its first cleared tip.
func (s *Store) LastSweep(ctx context.Context, repo int64, branch string) (last Sweep, err error) {
	err = s.db.QueryRowContext(ctx, `
		SELECT COALESCE(swept_tip, first_tip), COALESCE(swept_cleared, first_tip) FROM branches WHERE repo_id = $1 AND branch = $2`,
		repo, branch).Scan(&last.Tip, &last.Cleared)
	return last, wrap("read last sweep", err)
}

// SaveSweep records a sweep whose jobs are queued.
func (s *Store) SaveSweep(ctx context.Context, repo int64, branch string, sweep Sweep) error {
	_, err := s.db.execIn(ctx, repo, `UPDATE branches SET swept_tip = $3, swept_cleared = $4 WHERE repo_id = $1 AND branch = $2`,
		repo, branch, sweep.Tip, sweep.Cleared)
	return wrap("store sweep", err)
}

// SweepJob returns the job that follows a move of a protected branch, or of its cleared tip.
func SweepJob(repo gate.Repo, branch string) Job {
	return Job{Task: TaskSweep, Repo: repo, Subject: gate.NewSubject(gate.PushKind, branch)}
}
