package webhook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
)

// shapes lists the top-level keys that each kind of payload must have. The body is signed and the
// header that names its kind is not: unchecked, a review could be sent again as a pull_request event.
var shapes = map[string][]string{
	EventPing:                     {},
	EventInstallation:             {"action", "installation"},
	EventInstallationRepositories: {"action", "installation", "repositories_added"},
	EventRepository:               {"action", "repository"},
	EventPullRequest:              {"action", "repository", "pull_request"},
	EventPullRequestReview:        {"action", "repository", "pull_request", "review"},
	EventIssueComment:             {"action", "repository", "issue", "comment"},
	EventCheckRun:                 {"action", "repository", "check_run"},
	EventCheckSuite:               {"action", "repository", "check_suite"},
	EventPush:                     {"repository", "ref", "after"},
	EventMergeGroup:               {"action", "repository", "merge_group"},
	EventWorkflowRun:              {"action", "repository", "workflow_run"},
	EventDeploymentProtectionRule: {"repository", "deployment_callback_url"},
}

// optional lists the subjects that a kind of payload may have besides those of its shape.
var optional = map[string][]string{EventDeploymentProtectionRule: {"deployment", "ref", "workflow_run"}}

// subjects are the keys that say what an event is about. A payload has those in its shape and no other.
var subjects = []string{
	"check_run", "check_suite", "comment", "deployment", "deployment_callback_url", "deployment_status", "issue", "merge_group",
	"pull_request", "ref", "repositories_added", "review", "thread", "workflow_job_run", "workflow_job_runs", "workflow_run",
}

// decode returns nil for a payload of a kind that has no shape.
func decode(name string, body []byte) (*Event, error) {
	payload, err := unwrap(body)
	if err != nil {
		return nil, err
	}
	var keys map[string]present
	if err := json.Unmarshal(payload, &keys); err != nil {
		return nil, fmt.Errorf("the payload is not a JSON object: %w", err)
	}
	shape, known := shapes[name]
	if !known {
		return nil, nil
	}
	for _, key := range shape {
		if !keys[key] {
			return nil, fmt.Errorf("the payload has no %q", key)
		}
	}
	for _, key := range subjects {
		if bool(keys[key]) && !slices.Contains(shape, key) && !slices.Contains(optional[name], key) {
			return nil, fmt.Errorf("the payload has %q, so it is of another event", key)
		}
	}
	var event Event
	if err := json.Unmarshal(payload, &event); err != nil {
		return nil, err
	}
	// Every event names its installation, but only the installation's own events name its account.
	if name == EventInstallation && bool(keys["repository"] || keys["organization"]) && !namesAccount(payload) {
		return nil, errors.New("the installation has no account, so the payload is of another event")
	}
	return &event, nil
}

func namesAccount(payload []byte) bool {
	var event struct {
		Installation struct {
			Account User `json:"account"`
		} `json:"installation"`
	}
	return json.Unmarshal(payload, &event) == nil && event.Installation.Account.ID != 0
}

// unwrap returns the JSON in a body. It goes by the body, since Content-Type is not signed either.
func unwrap(body []byte) ([]byte, error) {
	if !bytes.HasPrefix(body, []byte("payload=")) {
		return body, nil
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, fmt.Errorf("the form is malformed: %w", err)
	}
	return []byte(form.Get("payload")), nil
}

// present is true for any JSON value but null, and keeps no copy of it.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null"
	return nil
}
