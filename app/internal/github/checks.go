package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
)

// A CheckRun is a decision as GitHub is to show it.
type CheckRun struct {
	Name, Head, ExternalID string
	State                  gate.State
	Page                   page.Page
}

// CreateCheckRun creates a run, which supersedes earlier ones of its name, and returns GitHub's id for it.
func (r *Repo) CreateCheckRun(ctx context.Context, run CheckRun) (int64, error) {
	created, _, err := r.api().Checks.CreateCheckRun(ctx, r.owner(), r.name(), run.options())
	if err == nil && (created.GetID() == 0 || cmp.Or(created.GetHeadSHA(), run.Head) != run.Head) {
		err = errors.New("the reply describes no new run on that commit")
	}
	if err != nil {
		return 0, fmt.Errorf("create check run %q on %s: %w", run.Name, run.Head, explain(err))
	}
	return created.GetID(), nil
}

func (run CheckRun) options() gh.CreateCheckRunOptions {
	options := gh.CreateCheckRunOptions{
		Name:       run.Name,
		HeadSHA:    run.Head,
		ExternalID: &run.ExternalID,
		Status:     new("completed"),
		Output:     &gh.CheckRunOutput{Title: &run.Page.Title, Summary: &run.Page.Summary},
	}
	switch {
	case run.State.Clears():
		options.Conclusion = new("success")
	case run.State == gate.Held:
		options.Conclusion = new("action_required")
	default:
		options.Status = new("in_progress") // blocks like a failure, and says that another attempt is coming
	}
	if run.Page.Text != "" {
		options.Output.Text = &run.Page.Text
	}
	for _, a := range run.Page.Annotations {
		options.Output.Annotations = append(options.Output.Annotations, &gh.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.Line, AnnotationLevel: &a.Level, Title: &a.Title, Message: &a.Message,
		})
	}
	for _, b := range run.Page.Buttons {
		options.Actions = append(options.Actions, &gh.CheckRunAction{Label: b.Label, Description: b.Description, Identifier: b.Identifier})
	}
	return options
}

// A PostedCheck is a check run as GitHub lists it.
type PostedCheck struct {
	ID int64
	// Conclusion is empty until the run is completed.
	Conclusion string
	URL        string
}

// NewestChecks returns, by name, the newest check runs that one App has put on a commit.
func (r *Repo) NewestChecks(ctx context.Context, commit string, app int64) (map[string]PostedCheck, error) {
	if err := checkNames(commit); err != nil {
		return nil, err
	}
	runs, err := collectIn(func(at place) (*gh.ListCheckRunsResults, *gh.Response, error) {
		// GitHub's own "latest" goes by the time of completion, which the newest run may lack.
		options := &gh.ListCheckRunsOptions{Filter: new("all"), AppID: &app, ListOptions: at.numbered()}
		return r.api().Checks.ListCheckRunsForRef(ctx, r.owner(), r.name(), commit, options)
	}, func(page *gh.ListCheckRunsResults) ([]*gh.CheckRun, *int) { return page.CheckRuns, page.Total })
	if err != nil {
		return nil, fmt.Errorf("list the checks of %s: %w", commit, err)
	}
	newest := map[string]PostedCheck{}
	for _, run := range runs {
		if run.GetApp().GetID() == app && run.GetHeadSHA() == commit && run.GetID() > newest[run.GetName()].ID {
			newest[run.GetName()] = PostedCheck{ID: run.GetID(), Conclusion: run.GetConclusion(), URL: run.GetHTMLURL()}
		}
	}
	return newest, nil
}
