package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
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
		"actions": "write", "checks": "write", "contents": "read", "deployments": "write", "issues": "read", "pull_requests": "write",
	},
	Events: []string{
		webhook.EventDeploymentProtectionRule, webhook.EventIssueComment, webhook.EventPullRequest, webhook.EventPullRequestReview,
		webhook.EventPush, webhook.EventWorkflowRun,
	},
	WebhookSecret: "model",
}

var silent = slog.New(slog.DiscardHandler)

// A server is the product. All of it but the database is lost in a crash.
type server struct {
	db         *store.Store
	reconciler *reconcile.Reconciler
	handler    webhook.Handler
	// life ends with a crash, after which the job under way can neither call GitHub nor write to the database.
	life context.Context
	end  context.CancelFunc
	// jobStart is when the job under way began, or never.
	jobStart moment
	// rests are the moments at which the queue was empty.
	rests []moment
}

// install starts the server and lets it see the default branch, whose first tip it takes on trust.
func (w *world) install(t *testing.T, database string) {
	t.Helper()
	var err error
	if w.db, err = store.Open(w.ctx, database, silent, time.Now); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.db.Close() })
	w.jobStart, w.tidings = never, map[string]*news{}
	w.revive()
	w.did(w.repo.Installation(w.maintainers[0].User, "created"), webhook.EventInstallation, "the App is installed")
	w.rest()
}

func (w *world) revive() {
	app, err := github.NewApp(w.hub.URL, githubtest.AppID, githubtest.PrivateKey())
	if err != nil {
		panic(err)
	}
	app.SetTransport(w)
	w.life, w.end = context.WithCancel(w.ctx)
	w.reconciler = reconcile.New(reconcile.Config{AppID: githubtest.AppID, GitHub: app, Store: w.db, Log: silent, Metrics: metrics.New()})
	w.handler = webhook.Handler{Secret: registration.WebhookSecret, Accept: intake.New(githubtest.AppID, w.db).Accept, Log: silent}
}

func (w *world) kill(when string) {
	w.tell("    the server is killed %s", when)
	w.counts[crash]++
	w.end()
}

func (w *world) heal() {
	w.tell("  a round of healing is due")
	if err := w.reconciler.Healer.Heal(w.life); err != nil {
		w.violate("healing does not start: %v", err)
	}
}

// step runs any one job, and reports false if there is none.
func (w *world) step() bool {
	ran, err := w.db.Step(w.ctx, w.random.IntN, func(_ context.Context, job store.Job) error {
		w.tell("  job: %s", w.describeJob(job))
		w.jobStart = w.now()
		err := errors.Join(w.reconciler.Run(w.life, job), w.life.Err())
		if w.jobStart = never; err != nil {
			w.waitOut(err)
		}
		return err
	})
	if err != nil {
		w.violate("the queue fails: %v", err)
	}
	if w.life.Err() != nil {
		w.revive()
	}
	if !ran {
		w.rests = append(w.rests, w.now())
	}
	return ran
}

// waitOut stands in for the queue's delays, which Step ignores.
func (w *world) waitOut(err error) {
	cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), w.hub.URL, "/"), "\n")
	w.tell("    it is to be tried again: %s", cause)
	until, _, _ := github.LimitedUntil(err)
	time.Sleep(max(time.Until(until), time.Second))
}

func (w *world) describeJob(job store.Job) string {
	words := []string{string(job.Task), string(job.Subject)}
	if i := slices.IndexFunc(w.commits, func(c *commit) bool { return c.id == job.Head }); i >= 0 {
		words = append(words, fmt.Sprint("at ", w.commits[i]))
	}
	if job.Runs || job.Run != 0 {
		words = append(words, "for runs")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// patience is far more jobs, or rounds of deliveries, than any history calls for.
const patience = 500

// work empties the queue.
func (w *world) work() {
	for jobs := 0; w.violation == "" && w.step(); jobs++ {
		if jobs == patience {
			w.violate("the queue never empties")
		}
	}
}

// rest goes on until nothing is left to deliver or to do.
func (w *world) rest() {
	for rounds := 0; w.violation == ""; rounds++ {
		w.deliverSome()
		w.work()
		if w.send(w.hub.TakeEvents(), "", nil); len(w.inFlight) == 0 {
			return
		} else if rounds == patience {
			w.violate("the server never stops causing events")
		}
	}
}

// restAfter returns the moment by which the server had done all that it was asked until then, or never.
func (w *world) restAfter(asked moment) moment {
	if i, _ := slices.BinarySearch(w.rests, asked); i < len(w.rests) {
		return w.rests[i]
	}
	return never
}
