package github

import (
	"context"
	"fmt"
	"net/http"
)

// PendingDeployments returns the names of the environments that a run is waiting to enter, whichever rule keeps it waiting.
func (r *Repo) PendingDeployments(ctx context.Context, run int64) ([]string, error) {
	pending, _, err := get[[]struct {
		Environment struct {
			Name string `json:"name"`
		} `json:"environment"`
	}](ctx, r, r.runPath(run, "/pending_deployments"))
	if err != nil {
		return nil, fmt.Errorf("list pending deployments of workflow run %d: %w", run, err)
	}
	var names []string
	for _, deployment := range pending {
		names = append(names, deployment.Environment.Name)
	}
	return names, nil
}

// An Answer is what a deployment protection rule says to a waiting job.
type Answer string

// The answers. A rejection fails the job, and GitHub takes ten notes for one deployment.
const (
	Approve Answer = "approved"
	Reject  Answer = "rejected"
	Note    Answer = "" // shows the comment, and leaves the job waiting
)

// AnswerDeployment answers for a run's jobs that wait to enter an environment. The comment is Markdown, and is cut
// to what GitHub takes. It reports false if GitHub will not take the answer, as when the jobs no longer wait for one.
func (r *Repo) AnswerDeployment(ctx context.Context, run int64, environment string, answer Answer, comment string) (accepted bool, err error) {
	// The address is built here: the event's own would send our token wherever it pointed.
	_, _, err = send[struct{}](ctx, r, http.MethodPost, r.runPath(run, "/deployment_protection_rule"), &struct {
		Environment string `json:"environment_name"`
		State       Answer `json:"state,omitempty"`
		Comment     string `json:"comment"`
	}{environment, answer, fmt.Sprintf("%.1024s", comment)})
	if err != nil && !hasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity) {
		return false, fmt.Errorf("answer the deployment of workflow run %d to %q: %w", run, environment, err)
	}
	return err == nil, nil
}
