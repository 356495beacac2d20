package model

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/intake"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/reconcile"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

var registration = githubtest.App{
	Permissions: map[string]string{
		"actions": "write", "checks": "write", "contents": "read", "deployments": "write", "issues": "read",
		"merge_queues": "read", "pull_requests": "write",
	},
	Events: []string{
		webhook.EventDeploymentProtectionRule, webhook.EventIssueComment, webhook.EventPullRequest, webhook.EventPullRequestReview,
		webhook.EventMergeGroup, webhook.EventPush, webhook.EventWorkflowRun,
	},
	WebhookSecret: "model",
}

var (
	silent = slog.New(slog.DiscardHandler)
	unread = metrics.New()
)

// A server is the product. All of it but the database is lost in a crash.
type server struct {
	db         *store.Store
	reconciler *reconcile.Reconciler
	handler    webhook.Handler
	// floor is the one that it was started with, and nextFloor the one for its next start. Either may be nil.
	floor, nextFloor *rules
	// life ends with a crash, after which the jobs under way can neither call GitHub nor write to the database.
	life context.Context
	end  context.CancelFunc
}

// install starts the server, and tells it of the repository. It takes the default branch's first tip on trust.
func (w *world) install(t *testing.T, location string) {
	t.Helper()
	var err error
	if w.db, err = store.Open(w.ctx, location, silent, time.Now); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.db.Close() })
	w.tidings = map[string]*news{}
	w.start()
	w.did(w.repo.Installation(w.maintainers[0].User, "created"), webhook.EventInstallation, "the App is installed, and the floor is in force: %t", w.floor != nil)
}

func (w *world) start() {
	app, appErr := github.NewApp(w.hub.URL, githubtest.AppID, githubtest.PrivateKey())
	floor, floorErr := w.nextFloor.parsedFloor()
	if err := errors.Join(appErr, floorErr); err != nil {
		panic(err)
	}
	app.SetTransport(w)
	w.life, w.end = context.WithCancel(w.ctx)
	w.floor = w.nextFloor
	w.reconciler = reconcile.New(reconcile.Config{AppID: githubtest.AppID, GitHub: app, Store: w.db, Log: silent, Metrics: unread, Floor: floor})
	w.handler = webhook.Handler{Secret: registration.WebhookSecret, Accept: intake.New(githubtest.AppID, w.db).Accept, Log: silent}
}

func (w *world) kill(when string) {
	if w.life.Err() == nil {
		w.tell("    the server is killed %s", when)
		w.counts[crash]++
		w.end()
	}
}

// awaitDeath lets the jobs of a server that has been killed run into that.
func (w *world) awaitDeath() {
	for w.settle(); len(w.jobs) > 0; {
		w.finishOne()
	}
}

func (w *world) reviveIfDead() {
	if w.life.Err() == nil {
		return
	}
	w.awaitDeath()
	before := w.floor
	w.considerClearing()
	if w.start(); w.floor != before {
		w.tell("the server starts, and the floor is in force: %t", w.floor != nil)
		w.observe()
		w.heal() // every start has a round, but only a new floor depends on it
	}
}

func (w *world) heal() {
	w.tell("  a round of healing is due")
	if err := w.reconciler.Healer.Heal(w.life); err != nil {
		w.violate("healing does not start: %v", err)
	}
}
