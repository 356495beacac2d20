// Package reconciletest joins intake, a reconciler and a database to the stand-in for GitHub, for the tests of the packages that run jobs.
package reconciletest

import (
	"log/slog"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/reconcile"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/app/internal/store/storetest"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// A change that the default policy holds, and one that it does not.
var (
	HeldChange  = githubtest.Files{".envrc": "./setup.sh\n"}
	CleanChange = githubtest.Files{"notes.txt": "Notes\n"}
)

// The conclusions of a check.
const (
	Held    = "action_required"
	Success = "success"
)

// A World runs jobs itself and not through the queue's workers, so a test chooses when each happens.
type World struct {
	*testing.T
	reconcile.Config
	Reconciler         *reconcile.Reconciler
	Hub                *githubtest.GitHub
	Repo               *githubtest.Repo
	Author, Maintainer githubtest.User
	// Database is where the store is.
	Database string
}

// NewWorld makes the test parallel, and gives it a repository with a policy, and an App that may do no more than write checks.
func NewWorld(t *testing.T, policyText string) *World {
	t.Helper()
	t.Parallel()
	hub := githubtest.New(t, githubtest.App{
		Permissions:   map[string]string{"checks": "write", "contents": "read", "metadata": "read", "pull_requests": "read", "issues": "read", "members": "read"},
		Events:        []string{"pull_request", "pull_request_review", "issue_comment", "push"},
		WebhookSecret: t.Name(),
	})
	w := &World{T: t, Hub: hub, Author: hub.User("author"), Maintainer: hub.User("maintainer")}
	w.Config = reconcile.Config{AppID: githubtest.AppID, Log: slog.New(slog.DiscardHandler), Metrics: metrics.New()}
	var err error
	w.Database = storetest.NewFile(t)
	w.Store, err = store.Open(t.Context(), w.Database, w.Log, time.Now)
	w.Must(err)
	t.Cleanup(func() { w.Store.Close() })
	w.GitHub, err = github.NewApp(hub.URL, githubtest.AppID, githubtest.PrivateKey())
	w.Must(err)
	w.Restart()
	w.Repo = hub.NewRepo("acme", "widgets", githubtest.Files{policy.Path: policyText})
	w.Repo.Grant(w.Author, githubtest.Write)
	w.Repo.Grant(w.Maintainer, githubtest.Write)
	return w
}

// NewFullWorld is NewWorld with an App that also hears of, and may act on, merge queues, runs and deploys.
func NewFullWorld(t *testing.T, policyText string) *World {
	t.Helper()
	w := NewWorld(t, policyText)
	w.Hub.Subscribe("repository", "merge_group", "deployment_protection_rule")
	for _, name := range []string{"pull_requests", "actions", "deployments", "merge_queues"} {
		w.Hub.SetPermission(name, "write")
	}
	return w
}

// Restart makes a new Reconciler from the world's Config.
func (w *World) Restart() { w.Reconciler = reconcile.New(w.Config) }
