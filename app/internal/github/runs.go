package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Run is the current state of a workflow run. It keeps its id from one attempt to the next.
type Run struct {
	ID      int64  `json:"id"`
	Attempt int    `json:"run_attempt"`
	Name    string `json:"name"`
	Path    string `json:"path"`
	URL     string `json:"html_url"`
	// Event is what started the run, such as "push" or "schedule".
	Event string `json:"event"`
	Actor User   `json:"actor"`
	// A run that GitHub itself is holding has the status "completed" and the conclusion "action_required".
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	HeadSHA    string `json:"head_sha"`
	// HeadBranch is the bare name of a branch or a tag, in HeadRepo.
	HeadBranch string `json:"head_branch"`
	// HeadRepo is empty for a deleted fork.
	HeadRepo struct {
		ID int64 `json:"id"`
	} `json:"head_repository"`
}

// A runsPage is one page of a listing of workflow runs.
type runsPage struct {
	counted
	Runs []Run `json:"workflow_runs"`
}

// What GitHub calls the states of a workflow run, or of a job in it.
const (
	RunQueued     = "queued"
	RunInProgress = "in_progress"
	// RunWaiting says that one job waits to deploy. Others may be running.
	RunWaiting   = "waiting"
	RunCompleted = "completed"
)

// Ended reports whether the run's latest attempt is over.
func (r Run) Ended() bool { return r.Status == RunCompleted }

// WasCancelled reports whether that is how it ended.
func (r Run) WasCancelled() bool { return r.Ended() && r.Conclusion == "cancelled" }

// AwaitsMaintainer reports whether GitHub itself is holding the run, as it does a stranger's.
func (r Run) AwaitsMaintainer() bool {
	return r.Status == "action_required" || r.Conclusion == "action_required"
}

// RunsTestMerge reports whether what the run checks out is not its commit, but that merged into a pull request's base.
func (r Run) RunsTestMerge() bool {
	return r.Event == "pull_request" || strings.HasPrefix(r.Event, "pull_request_review")
}

// Source returns the run's branch. repo is the id of the repository that it runs in.
func (r Run) Source(repo int64) gate.Source {
	return gate.NewSource(cmp.Or(r.HeadRepo.ID, repo), r.HeadBranch)
}

// HasBusyJob reports whether a job of a run's latest attempt is running, or about to.
func (r *Repo) HasBusyJob(ctx context.Context, run int64) (bool, error) {
	jobs, err := collectIn(func(at place) (*gh.Jobs, *gh.Response, error) {
		return r.api().Actions.ListWorkflowJobs(ctx, r.owner(), r.name(), run, &gh.ListWorkflowJobsOptions{ListOptions: at.numbered()})
	}, func(page *gh.Jobs) ([]*gh.WorkflowJob, *int) { return page.Jobs, page.TotalCount })
	if err != nil {
		return false, fmt.Errorf("list the jobs of workflow run %d: %w", run, err)
	}
	return slices.ContainsFunc(jobs, func(j *gh.WorkflowJob) bool { return j.GetStatus() == RunQueued || j.GetStatus() == RunInProgress }), nil
}

func (r *Repo) runPath(id int64, suffix string) string {
	return r.path(fmt.Sprintf("actions/runs/%d%s", id, suffix))
}

// Run reads a workflow run.
func (r *Repo) Run(ctx context.Context, id int64) (Run, error) {
	run, _, err := get[Run](ctx, r, r.runPath(id, ""))
	if err == nil && (run.ID != id || !IsObjectID(run.HeadSHA)) {
		err = errors.New("the reply lacks its id or commit")
	}
	if err != nil {
		return Run{}, fmt.Errorf("read workflow run %d: %w", id, err)
	}
	return run, nil
}

// unfinished are the states of a run that is going, or may yet start.
var unfinished = []string{"in_progress", "queued", "requested", "pending", "waiting", "action_required"}

// RunsAt returns the workflow runs of a commit. GitHub ends a search at 1,000, which a schedule soon reaches,
// and then older runs that have finished are left out. If others are too, it returns what it has with the error.
func (r *Repo) RunsAt(ctx context.Context, commit string) ([]Run, error) {
	runs, err := r.listRuns(ctx, url.Values{"head_sha": {commit}})
	if errors.Is(err, errCutShort) {
		err = nil
		for _, status := range unfinished {
			more, failure := r.listRuns(ctx, url.Values{"head_sha": {commit}, "status": {status}})
			runs, err = append(more, runs...), cmp.Or(err, failure) // the later reading of a run comes first
		}
	}
	seen := map[int64]bool{}
	return slices.DeleteFunc(runs, func(run Run) bool {
		again := seen[run.ID]
		seen[run.ID] = true
		return again || run.HeadSHA != commit // older servers ignore the filter
	}), err
}

// BusyAmong returns those of a branch's recent commits that may have a workflow run going. The list is newest first,
// so it reads until a page has no run of theirs. If that is past GitHub's limit, it returns them all.
func (r *Repo) BusyAmong(ctx context.Context, branch string, commits []string) (busy []string, _ error) {
	const mostPages = 10
	isEmpty := false
	err := eachPage(mostPages, pagesAt[runsPage](ctx, r, r.path("actions/runs"), url.Values{"branch": {branch}}), func(p runsPage) bool {
		isEmpty = p.Runs == nil
		theirs := slices.DeleteFunc(p.Runs, func(run Run) bool { return !slices.Contains(commits, run.HeadSHA) })
		for _, run := range theirs {
			if !run.Ended() && !slices.Contains(busy, run.HeadSHA) {
				busy = append(busy, run.HeadSHA)
			}
		}
		return len(theirs) > 0
	})
	if isEmpty {
		err = errEmptyReply
	}
	if errors.Is(err, errCutShort) {
		return commits, nil
	} else if err != nil {
		return nil, fmt.Errorf("list the workflow runs of branch %q: %w", branch, err)
	}
	return busy, nil
}

// RunsWithStatus returns the latest 1,000 workflow runs with a status or a conclusion, such as "waiting".
// It is for finding work: that a run is not among them does not show that it has ended.
func (r *Repo) RunsWithStatus(ctx context.Context, status string) ([]Run, error) {
	runs, err := r.listRuns(ctx, url.Values{"status": {status}})
	if errors.Is(err, errCutShort) && len(runs) > 0 {
		return runs, nil
	}
	return runs, err
}

func (r *Repo) listRuns(ctx context.Context, filter url.Values) ([]Run, error) {
	asked := filter.Encode()
	runs, err := listIn(ctx, r, r.path("actions/runs"), filter, func(p runsPage) ([]Run, *int) { return p.Runs, p.Total })
	if err != nil {
		return runs, fmt.Errorf("list workflow runs with %s: %w", asked, err)
	}
	return runs, nil
}

// CancelRun asks GitHub to cancel a run, which takes a while and spares jobs marked `if: always()`.
// Like the three calls below, it reports false if the run is in no state for that.
func (r *Repo) CancelRun(ctx context.Context, id int64) (accepted bool, err error) {
	_, err = r.api().Actions.CancelWorkflowRunByID(ctx, r.owner(), r.name(), id)
	return runAccepted("cancel", id, err)
}

// ForceCancelRun cancels a run whatever its jobs' conditions say.
func (r *Repo) ForceCancelRun(ctx context.Context, id int64) (accepted bool, err error) {
	return r.actOnRun(ctx, id, "force-cancel")
}

// Rerun starts another attempt of a completed run. On a run that GitHub itself is holding, it lifts that hold.
func (r *Repo) Rerun(ctx context.Context, id int64) (accepted bool, err error) {
	_, err = r.api().Actions.RerunWorkflowByID(ctx, r.owner(), r.name(), id)
	return runAccepted("rerun", id, err)
}

// ApproveRun starts a fork's run that is waiting for a maintainer.
func (r *Repo) ApproveRun(ctx context.Context, id int64) (accepted bool, err error) {
	return r.actOnRun(ctx, id, "approve")
}

func (r *Repo) actOnRun(ctx context.Context, id int64, action string) (bool, error) {
	_, _, err := send[struct{}, struct{}](ctx, r, http.MethodPost, r.runPath(id, "/"+action), nil)
	return runAccepted(action, id, err)
}

func runAccepted(action string, id int64, err error) (bool, error) {
	switch {
	case isAccepted(err):
		return true, nil
	case hasStatus(err, http.StatusConflict):
		return false, nil
	}
	return false, fmt.Errorf("%s workflow run %d: %w", action, id, explain(err))
}
