package webhook_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/webhook"
)

const (
	secret = "shared with the tests"
	push   = `{"ref": "refs/heads/a+b", "after": "b2", "repository": {"id": 7}}`
	review = `{"action": "submitted", "repository": {"id": 7}, "pull_request": {"number": 1}, "review": {"id": 2}}`
)

var quiet = slog.New(slog.DiscardHandler)

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func request(name, body, signature string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body))
	r.Header.Set("X-GitHub-Event", name)
	r.Header.Set("X-GitHub-Delivery", "guid")
	r.Header.Set("X-Hub-Signature-256", signature)
	return r
}

func signed(name, body string) *http.Request { return request(name, body, sign(secret, body)) }

// serve returns the reply, and what was handed over if anything was.
func serve(secret string, r *http.Request) (*httptest.ResponseRecorder, *webhook.Delivery) {
	var accepted *webhook.Delivery
	reply := httptest.NewRecorder()
	webhook.Handler{Secret: secret, Log: quiet, Accept: func(_ context.Context, d webhook.Delivery) error {
		accepted = &d
		return nil
	}}.ServeHTTP(reply, r)
	return reply, accepted
}

func TestReplies(t *testing.T) {
	t.Parallel()
	const limit = 25 << 20
	tests := []struct {
		name, secret string
		request      *http.Request
		status       int
		reply        string
	}{
		{"signed", secret, signed("push", push), 202, ""},
		{"ping", secret, signed("ping", `{"zen": "z"}`), 202, ""},
		{"unknown event", secret, signed("star", `{"action": 1}`), 204, ""},
		{"GET", secret, httptest.NewRequest(http.MethodGet, "/webhook", nil), 405, "POST"},
		{"unsigned", secret, request("push", push, ""), 401, "no X-Hub-Signature-256"},
		{"unsigned unknown event", secret, request("star", "{}", ""), 401, "no X-Hub-Signature-256"},
		{"other secret", secret, request("push", push, sign("other", push)), 401, "wrong signature"},
		{"line end after our secret", secret + "\r\n", signed("push", push), 401, "server's webhook secret has white space"},
		{"space before our secret", " " + secret, signed("push", push), 401, "server's webhook secret has white space"},
		{"space after the App's secret", secret, request("push", push, sign(secret+" ", push)), 401, "only by white space"},
		{"white space round both", secret + "\n", request("push", push, sign(secret+"\n", push)), 202, ""},
		{"white space round another secret", "other\n", signed("push", push), 401, "or a proxy changed"},
		{"changed body", secret, request("push", push+" ", sign(secret, push)), 401, "wrong signature"},
		{"cut signature", secret, request("push", push, sign(secret, push)[:20]), 401, "wrong signature"},
		{"empty secret, unsigned", "", request("push", push, ""), 401, "no webhook secret"},
		{"empty secret, signed with it", "", request("push", push, sign("", push)), 401, "no webhook secret"},
		{
			"GitHub's test vector verifies, and is no JSON", "It's a Secret to Everybody",
			request("ping", "Hello, World!", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"), 400, "not a JSON object",
		},
		{"cut off", secret, httptest.NewRequest(http.MethodPost, "/webhook", iotest.ErrReader(io.ErrUnexpectedEOF)), 408, "unexpected EOF"},
		{"no event", secret, signed("", push), 400, "no X-GitHub-Event"},
		{"no body", secret, signed("push", ""), 400, "not a JSON object"},
		{"malformed form", secret, signed("push", "payload=%zz"), 400, "form"},
		{"wrong type", secret, signed("push", `{"ref": 1, "after": "b2", "repository": {}}`), 400, "ref"},
		{"null subject", secret, signed("pull_request", `{"action": "opened", "repository": {}, "pull_request": null}`), 400, `no "pull_request"`},
		{"review as a pull request", secret, signed("pull_request", review), 400, "another event"},
		{
			"deploy request as a run", secret,
			signed("workflow_run", `{"action": "requested", "repository": {}, "workflow_run": {}, "deployment_callback_url": "u"}`), 400, "another event",
		},
		{"review as a push", secret, signed("push", review), 400, `no "ref"`},
		{
			"deletion of something else as an installation's", secret,
			signed("installation", `{"action": "deleted", "installation": {"id": 1}, "repository": {"id": 7}}`), 400, "another event",
		},
		{"at the limit, so read", secret, request("push", strings.Repeat(" ", limit), ""), 401, ""},
		{"over the limit", secret, request("push", strings.Repeat(" ", limit+1), ""), 413, "25 MB"},
	}
	for _, test := range tests {
		reply, accepted := serve(test.secret, test.request)
		if reply.Code != test.status || !strings.Contains(reply.Body.String(), test.reply) {
			t.Errorf("%s: got %d %q, want %d %q", test.name, reply.Code, reply.Body, test.status, test.reply)
		}
		if (accepted != nil) != (test.status == http.StatusAccepted) {
			t.Errorf("%s: handed over %v", test.name, accepted)
		}
	}
}

func TestEncodings(t *testing.T) {
	t.Parallel()
	for _, body := range []string{push, url.Values{"payload": {push}}.Encode()} {
		want := &webhook.Delivery{
			Name: webhook.EventPush, ID: "guid", BodyHash: fmt.Sprintf("%x", sha256.Sum256([]byte(body))),
			Event: webhook.Event{Ref: "refs/heads/a+b", After: "b2", Repository: webhook.Repository{ID: 7}},
		}
		_, got := serve(secret, signed("push", body))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", body, diff)
		}
	}
}

func TestFailureToStoreIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	reply := httptest.NewRecorder()
	webhook.Handler{
		Secret: secret,
		Accept: func(context.Context, webhook.Delivery) error { return errors.New("disk full") },
		Log:    slog.New(slog.NewTextHandler(&log, nil)),
	}.ServeHTTP(reply, signed("push", push))
	if reply.Code != http.StatusInternalServerError || strings.Contains(reply.Body.String(), "disk full") || !strings.Contains(log.String(), "disk full") {
		t.Errorf("reply %d %q and log %q; want 500, with the cause in the log alone", reply.Code, reply.Body, log.String())
	}
}

// These are the fields that the published examples lack.
func TestRareFields(t *testing.T) {
	t.Parallel()
	const repository = `"repository": {"id": 9007199254740993, "custom_properties": {"teams": ["a", "b"]}, "pushed_at": 1700000000}`
	tests := []struct {
		name, fields string
		want         webhook.Event
	}{
		{
			"pull_request",
			`"changes": {"base": {"ref": {"from": "scratch"}, "sha": {"from": "a1"}}, "title": {"from": "t"}},
			 "pull_request": {"number": 3, "head": {"ref": "fix", "repo": null}, "closed_at": null, "stack": {"base": {"ref": "main", "sha": "b2"}}}`,
			webhook.Event{
				Changes:     webhook.Changes{Base: &struct{}{}},
				PullRequest: &webhook.PullRequest{Number: 3, Head: webhook.Branch{Ref: "fix"}},
			},
		},
		{
			"check_run",
			`"check_run": {"id": 4, "external_id": "3:digest", "pull_requests": [{"number": 3}]}`,
			webhook.Event{CheckRun: &webhook.CheckRun{ID: 4, ExternalID: "3:digest", PullRequests: []webhook.PullRequestRef{{Number: 3}}}},
		},
		{
			"issue_comment",
			`"issue": {"number": 3, "pull_request": {"url": "u"}}, "comment": {"id": 4, "performed_via_github_app": {"id": 5, "slug": "agent"}}`,
			webhook.Event{
				Issue:   &webhook.Issue{Number: 3, PullRequest: &struct{}{}},
				Comment: &webhook.Comment{ID: 4, PerformedViaGitHubApp: &webhook.App{ID: 5}},
			},
		},
		{
			"deployment_protection_rule",
			`"environment": "production", "ref": "main", "deployment_callback_url": "u", "deployment": {"id": 4, "sha": "a1", "environment": "production"}`,
			webhook.Event{Environment: "production", Ref: "main", DeploymentCallbackURL: "u", Deployment: &webhook.Deployment{SHA: "a1", Environment: "production"}},
		},
		{
			"deployment_protection_rule", `"deployment_callback_url": "u", "workflow_run": {"id": 4, "head_sha": "a1"}`,
			webhook.Event{DeploymentCallbackURL: "u", WorkflowRun: &webhook.WorkflowRun{HeadSHA: "a1"}},
		},
		{"deployment_protection_rule", `"deployment_callback_url": "u", "deployment": null`, webhook.Event{DeploymentCallbackURL: "u"}},
	}
	for _, test := range tests {
		test.want.Action, test.want.Repository.ID = "edited", 1<<53+1
		reply, got := serve(secret, signed(test.name, `{"action": "edited", `+repository+", "+test.fields+"}"))
		if got == nil {
			t.Fatalf("%s: %s", test.name, reply.Body)
		}
		if diff := cmp.Diff(test.want, got.Event); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestRunID(t *testing.T) {
	t.Parallel()
	for callback, want := range map[string]int64{
		"https://example.invalid/api/v3/repos/acme/widgets/actions/runs/9007199254740993/deployment_protection_rule": 1<<53 + 1,
		"https://example.invalid/repos/actions/runs/actions/runs/7/deployment_protection_rule":                       7,
		"https://example.invalid/repos/acme/widgets/actions/runs/-7/deployment_protection_rule":                      0,
		"https://example.invalid/repos/acme/widgets/actions/runs/7":                                                  0,
		"": 0,
	} {
		if got, ok := (webhook.Event{DeploymentCallbackURL: callback}).RunID(); got != want || ok != (want != 0) {
			t.Errorf("%q: got %d, %t, want %d", callback, got, ok, want)
		}
	}
}
