package intake

import (
	"context"
	"strconv"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/webhook"
)

// fromCheckRun never takes a request to run again as an approval: any token can make one.
func (in *Intake) fromCheckRun(ctx context.Context, repo gate.Repo, event webhook.Event) (store.Delivery, error) {
	check := event.CheckRun
	if in.owns(check.App) && (event.Action == "created" || event.Action == "completed") {
		return in.fromEcho(ctx, repo.ID, check)
	}
	verb := verbOfPress(event)
	pressed := verb != ""
	if !in.owns(check.App) || !pressed && event.Action != "rerequested" {
		return store.Delivery{}, nil
	}
	run, known, err := in.store.FindRun(ctx, repo.ID, check.HeadSHA, check.ExternalID, check.ID)
	if err != nil {
		return store.Delivery{}, err
	}
	if !known { // as after the loss of the database
		if run.Subject = gate.SubjectOfRun(check.ExternalID); run.Subject == "" {
			run.Subject = firstPull(check.PullRequests)
		}
	}
	kept := store.Delivery{Job: store.Job{Subject: run.Subject, Head: check.HeadSHA, Republish: !pressed}}
	if !pressed {
		return kept, nil
	}
	press := gate.Act{
		Verb: verb, Method: policy.MethodButton, Ref: strconv.FormatInt(check.ID, 10), Claim: run.ExternalID, Actor: person(event.Sender),
	}
	if run.Subject == "" {
		press.Outcome, press.Reason = gate.Refused, "the button's check run is unknown"
		return kept, in.store.Audit(ctx, store.ActEntry(gate.Crossing{Repo: repo, Head: check.HeadSHA}, press))
	}
	if kept.Act = &press; verb == gate.Reject {
		press.At, err = in.timeOfPress(ctx, repo.ID, run.ExternalID, check)
	}
	return kept, err
}

// verbOfPress returns "" for an event that is no press of one of our buttons.
func verbOfPress(event webhook.Event) gate.Verb {
	if event.Action != "requested_action" {
		return ""
	}
	return map[string]gate.Verb{page.ApproveIdentifier: gate.Approve, page.RejectIdentifier: gate.Reject}[event.RequestedAction.Identifier]
}

// timeOfPress works out by GitHub's clock when a button was pressed, or returns zero. It errs early by the time that a delivery may take.
// With it, an approval that was made before a rejection and is delivered after cannot lift it.
func (in *Intake) timeOfPress(ctx context.Context, repo int64, externalID string, check *webhook.CheckRun) (time.Time, error) {
	const transit = 2 * time.Second
	age, known, err := in.store.RunAge(ctx, repo, externalID)
	if !known || check.CompletedAt.IsZero() {
		return time.Time{}, err
	}
	return check.CompletedAt.Add(max(age-transit, 0)), nil
}

// fromEcho is for GitHub's news of a run that we created. That calls for work only if the run is a stray: its request
// seemed to fail or its server died, and GitHub carried it out after that of a newer verdict.
func (in *Intake) fromEcho(ctx context.Context, repo int64, check *webhook.CheckRun) (store.Delivery, error) {
	runs, err := in.store.LatestRuns(ctx, repo, check.HeadSHA)
	latest, shown := runs[check.Name]
	if err != nil || !shown || latest.ExternalID == check.ExternalID || latest.GitHubID >= check.ID {
		return store.Delivery{}, err
	}
	// A run that this database never made is left alone, or two servers of one App would answer each other without end.
	run, known, err := in.store.FindRun(ctx, repo, check.HeadSHA, check.ExternalID, check.ID)
	if err != nil || !known || latest.GitHubID == 0 && run.GitHubID == check.ID {
		return store.Delivery{}, err
	}
	return store.Delivery{Job: store.Job{Subject: latest.Subject, Head: check.HeadSHA, Stray: check.ID, Check: check.Name}}, nil
}

func (in *Intake) owns(app webhook.App) bool { return app.ID == 0 || app.ID == in.appID }

func firstPull(pulls []webhook.PullRequestRef) gate.Subject {
	if len(pulls) == 0 {
		return ""
	}
	return gate.PullSubject(pulls[0].Number)
}
