package webhook_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/holdgate/holdgate/webhook"
)

// reliedOn says, for each kind of event, whether a real payload filled the fields that callers need.
var reliedOn = map[string]func(webhook.Event) map[string]bool{
	webhook.EventPing: func(webhook.Event) map[string]bool { return nil },
	webhook.EventInstallation: func(e webhook.Event) map[string]bool {
		return map[string]bool{
			"installation": e.Installation.ID > 0,
			"repositories": e.Action != "created" || e.Repositories[0].ID > 0 && e.Repositories[0].FullName != "",
		}
	},
	webhook.EventInstallationRepositories: func(e webhook.Event) map[string]bool {
		return map[string]bool{"repositories": e.Action != "added" || len(e.RepositoriesAdded) > 0}
	},
	webhook.EventRepository: func(e webhook.Event) map[string]bool { return inRepository(e, map[string]bool{}) },
	webhook.EventPullRequest: func(e webhook.Event) map[string]bool {
		return inRepository(e, map[string]bool{
			"pull request":     isPullRequest(e.PullRequest),
			"before and after": e.Action != "synchronize" || isSHA(e.Before) && isSHA(e.After),
			"closed_at":        e.Action != "closed" || !e.PullRequest.ClosedAt.IsZero(),
		})
	},
	webhook.EventPullRequestReview: func(e webhook.Event) map[string]bool {
		r := e.Review
		return inRepository(e, map[string]bool{
			"pull request": isPullRequest(e.PullRequest),
			"review":       r.ID > 0 && isUser(r.User) && r.State != "" && isSHA(r.CommitID) && !r.SubmittedAt.IsZero(),
		})
	},
	webhook.EventIssueComment: func(e webhook.Event) map[string]bool {
		c := e.Comment
		return inRepository(e, map[string]bool{
			"issue":   e.Issue.Number > 0,
			"comment": c.ID > 0 && isUser(c.User) && c.Body != "" && !c.CreatedAt.IsZero(),
		})
	},
	webhook.EventCheckRun: func(e webhook.Event) map[string]bool {
		r := e.CheckRun
		return inRepository(e, map[string]bool{
			"run":    r.ID > 0 && r.Name != "" && isSHA(r.HeadSHA) && r.App.ID > 0,
			"button": e.Action != "requested_action" || e.RequestedAction.Identifier != "",
		})
	},
	webhook.EventCheckSuite: func(e webhook.Event) map[string]bool {
		s := e.CheckSuite
		return inRepository(e, map[string]bool{"suite": isSHA(s.HeadSHA) && s.App.ID > 0})
	},
	webhook.EventPush: func(e webhook.Event) map[string]bool {
		return inRepository(e, map[string]bool{"push": e.Ref != "" && isSHA(e.Before) && isSHA(e.After)})
	},
	webhook.EventMergeGroup: func(e webhook.Event) map[string]bool {
		g := e.MergeGroup
		return inRepository(e, map[string]bool{"group": isSHA(g.HeadSHA) && g.HeadRef != "" && g.BaseRef != ""})
	},
	webhook.EventWorkflowRun: func(e webhook.Event) map[string]bool {
		return inRepository(e, map[string]bool{"head": isSHA(e.WorkflowRun.HeadSHA)})
	},
	webhook.EventDeploymentProtectionRule: func(e webhook.Event) map[string]bool {
		_, named := e.RunID()
		return inRepository(e, map[string]bool{"run": named, "environment": e.Environment != ""})
	},
}

func inRepository(e webhook.Event, filled map[string]bool) map[string]bool {
	r := e.Repository
	maps.Copy(filled, map[string]bool{
		"sender":     isUser(e.Sender),
		"repository": r.ID > 0 && r.Name != "" && r.FullName != "" && r.Owner.Login != "" && r.DefaultBranch != "" && r.HTMLURL != "",
	})
	return filled
}

func isSHA(text string) bool     { return len(text) == 40 }
func isUser(u webhook.User) bool { return u.ID > 0 && u.Login != "" && u.Type != "" }

func isPullRequest(p *webhook.PullRequest) bool {
	isBranch := func(b webhook.Branch) bool { return b.Ref != "" && isSHA(b.SHA) && b.Repo.ID > 0 }
	return p.Number > 0 && isBranch(p.Head) && isBranch(p.Base) && !p.UpdatedAt.IsZero()
}

type kind struct {
	Name     string
	Examples []json.RawMessage
}

func realPayloads(t *testing.T) []kind {
	t.Helper()
	modules := os.Getenv("HOLDGATE_TEST_OCTOKIT")
	if modules == "" {
		t.Skip("HOLDGATE_TEST_OCTOKIT does not name a node_modules folder with @octokit/webhooks-examples")
	}
	data, err := os.ReadFile(filepath.Join(modules, "@octokit/webhooks-examples/api.github.com/index.json"))
	if err != nil {
		t.Fatal(err)
	}
	var kinds []kind
	if err := json.Unmarshal(data, &kinds); err != nil {
		t.Fatal(err)
	}
	return kinds
}

func TestRealPayloadsDecode(t *testing.T) {
	t.Parallel()
	// Not every edition of the examples has this event, so TestRareFields spells one out.
	seen := map[string]bool{webhook.EventDeploymentProtectionRule: true}
	for _, kind := range realPayloads(t) {
		check, decoded := reliedOn[kind.Name]
		for i, payload := range kind.Examples {
			reply, got := serve(secret, signed(kind.Name, string(payload)))
			if !decoded && reply.Code == http.StatusNoContent {
				continue
			}
			if !decoded || got == nil {
				t.Errorf("%s %d: %d %s", kind.Name, i, reply.Code, reply.Body)
				continue
			}
			seen[kind.Name] = true
			for field, filled := range check(got.Event) {
				if !filled {
					t.Errorf("%s %d (%s): %s is not filled", kind.Name, i, got.Event.Action, field)
				}
			}
		}
	}
	if len(seen) != len(reliedOn) {
		t.Errorf("found examples of only %v", seen)
	}
}

func TestRealPayloadsFitNoOtherHeader(t *testing.T) {
	t.Parallel()
	for _, kind := range realPayloads(t) {
		for name := range reliedOn {
			// A ping asks for nothing to be done, and a repository event for no more than a look, so other payloads may pass for those.
			if name == kind.Name || name == webhook.EventPing || name == webhook.EventRepository {
				continue
			}
			for i, payload := range kind.Examples {
				if reply, _ := serve(secret, signed(name, string(payload))); reply.Code != http.StatusBadRequest {
					t.Errorf("%s %d sent as %s: status %d", kind.Name, i, name, reply.Code)
				}
			}
		}
	}
}
