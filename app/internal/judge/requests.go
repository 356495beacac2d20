package judge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/store"
)

// These effects ask something of GitHub and store its answer. A request can take effect although its reply is lost.

func (v *visit) createCheck(ctx context.Context, check effects.Check) error {
	run := check.Run
	if run.ExternalID == "" {
		run.ExternalID = gate.ExternalID(rand.Text(), run.Subject)
		if err := v.store.AddRun(ctx, run, check.Entry); err != nil {
			return err
		}
	}
	id, err := v.repo.CreateCheckRun(ctx, github.CheckRun{Name: run.Name, Head: run.Head, ExternalID: run.ExternalID, State: run.State, Page: check.Page})
	if err != nil {
		return err
	}
	v.log.InfoContext(ctx, "check published", "delivery", v.known.Delivery, "repo", v.repo.Name, "subject", run.Subject,
		"head", run.Head, "check", run.Name, "state", run.State)
	v.metrics.Published(run.State, v.known.Received)
	return v.store.ConfirmRun(ctx, v.repo.ID, run.ExternalID, id)
}

func (v *visit) cancelRun(ctx context.Context, c store.Cancellation) error {
	if err := v.saveStage(ctx, c.At(store.Intended)); err != nil {
		return err
	}
	switch accepted, err := v.repo.CancelRun(ctx, c.Run); {
	case errors.Is(err, github.ErrNoPermission):
		return v.saveStage(ctx, c.At(store.Denied))
	case unlessFinal(err) != nil:
		return err
	case !accepted:
		return v.saveStage(ctx, c.At(store.Missed))
	}
	return v.saveStage(ctx, c.At(store.Cancelled))
}

func (v *visit) saveStage(ctx context.Context, c store.Cancellation) error {
	return v.store.SaveCancellation(ctx, v.repo.Repo, v.known.Head, c)
}

// noteDeploy takes a deploy that nobody asked us about, and that takes no note, to wait for some other rule.
func (v *visit) noteDeploy(ctx context.Context, note effects.Message) error {
	d := note.Deploy
	switch accepted, err := v.repo.AnswerDeployment(ctx, d.Run, d.Environment, github.Note, note.Text); {
	case unlessFinal(err) != nil:
		return err
	case !accepted && !d.Requested:
		return v.store.ForgetDeploy(ctx, d)
	}
	return v.store.NoteDeploy(ctx, d)
}

// answerDeploy has the job tried again if GitHub refuses the answer while the deploy still waits for it.
func (v *visit) answerDeploy(ctx context.Context, a effects.Message, answer github.Answer) error {
	d := a.Deploy
	accepted, err := v.repo.AnswerDeployment(ctx, d.Run, d.Environment, answer, a.Text)
	switch {
	case accepted:
		entry := store.EntryOn(gate.Crossing{Repo: v.repo.Repo, Subject: a.Subject, Head: v.known.Head, Target: d.Environment}, "deploy", string(answer))
		entry.Reason = fmt.Sprint("workflow run ", d.Run)
		return v.store.EndDeploy(ctx, d, entry)
	case unlessFinal(err) != nil:
		return err
	case err != nil && (d.Requested || d.Noted):
		v.log.WarnContext(ctx, "deploy left waiting: check that the App has the permission Deployments: write", "repo", v.repo.Name, "error", err)
		return store.ErrUnfinished
	}
	// GitHub gives the same status for a job that waits no more, one that waits for another's rule, and one whose gate it failed to open.
	awaited, err := v.repo.PendingDeployments(ctx, d.Run)
	if unlessFinal(err) != nil {
		return err
	} else if !slices.Contains(awaited, d.Environment) {
		return v.store.ForgetDeploy(ctx, d)
	}
	tries := triesIfUnasked
	if d.Requested || d.Noted {
		tries = triesIfAsked
	}
	if refusals, err := v.store.CountRefusal(ctx, d); err != nil {
		return err
	} else if refusals < tries {
		return fmt.Errorf("%w: it did not take the answer to the deploy of workflow run %d", store.ErrUnfinished, d.Run)
	}
	return v.store.ForgetDeploy(ctx, d)
}

// After so many refusals, a deploy is taken to wait for another's rule. Those of one that is known to have waited for ours take some minutes.
const (
	triesIfUnasked = 3
	triesIfAsked   = 25
)
