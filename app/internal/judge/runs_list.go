package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github"
)

// What GitHub calls the states of a workflow run.
const (
	RunWaiting   = "waiting"
	runCompleted = "completed"
	runCancelled = "cancelled"
	heldByGitHub = "action_required"
)

func isHeldByGitHub(run github.Run) bool {
	return run.Status == heldByGitHub || run.Conclusion == heldByGitHub
}

// runsTestMerge reports whether what a run checks out is not its commit, but that merged into a pull request's base.
func runsTestMerge(run github.Run) bool {
	return run.Event == "pull_request" || strings.HasPrefix(run.Event, "pull_request_review")
}

// A runList has the workflow runs of a commit, which it asks for once.
type runList struct {
	repo   *github.Repo
	head   string
	listed bool
	runs   []github.Run
	err    error
}

// all returns none if GitHub will not say, and leaves the cause in err.
func (l *runList) all(ctx context.Context) []github.Run {
	if !l.listed {
		l.runs, l.err = l.repo.RunsAt(ctx, l.head)
		l.listed = true
	}
	return l.runs
}

// withID returns a run with only its id if GitHub will not show it.
func (l *runList) withID(ctx context.Context, id int64) (github.Run, error) {
	runs := l.all(ctx)
	if i := slices.IndexFunc(runs, func(run github.Run) bool { return run.ID == id }); i >= 0 {
		return runs[i], nil
	}
	run, err := l.repo.Run(ctx, id)
	if github.IsFinal(err) {
		return github.Run{ID: id}, nil
	}
	return run, err
}
