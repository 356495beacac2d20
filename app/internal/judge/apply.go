package judge

import (
	"context"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/store"
)

// apply does effects in order, and no further than the first that fails.
func (v *visit) apply(ctx context.Context, list effects.List) error {
	for _, effect := range list {
		err := v.perform(ctx, effect)
		if v.known.ForgetStored(); err != nil {
			return err
		}
	}
	return nil
}

func (v *visit) perform(ctx context.Context, effect effects.Effect) error {
	db, repo, head := v.store, v.repo.Repo, v.known.Head
	switch e := effect.(type) {
	case effects.Clearance:
		return v.grant(ctx, e)
	case effects.BlockCheck:
		if e.Run.State.Clears() {
			return errUnjustified
		}
		return v.createCheck(ctx, effects.Check(e))
	case effects.CancelRun:
		return v.cancelRun(ctx, store.Cancellation(e))
	case effects.ForceCancelRun:
		if _, err := v.repo.ForceCancelRun(ctx, e.Run); unlessFinal(err) != nil {
			return err
		}
		return v.saveStage(ctx, store.Cancellation(e).At(store.Forced))
	case effects.NoteDeploy:
		return v.noteDeploy(ctx, effects.Message(e))
	case effects.RejectDeploy:
		return v.answerDeploy(ctx, effects.Message(e), github.Reject)

	case effects.RememberHead:
		return db.AddHead(ctx, repo.ID, e.Commit, e.Subject)
	case effects.ForgetHead:
		return db.RemoveHead(ctx, repo.ID, store.Head(e))
	case effects.SaveBasis:
		return db.SaveBasis(ctx, repo.ID, store.Basis(e))
	case effects.SettleAct:
		return v.settle(ctx, e)
	case effects.AddAct:
		return db.AddAct(ctx, e.Crossing, e.Act)
	case effects.SaveHold:
		return db.SaveHold(ctx, repo.ID, store.HoldDetails(e))
	case effects.HandOver:
		return db.HandOver(ctx, repo.ID, e.Branch, e.Pull, e.Target)
	case effects.DropReleases:
		return db.DropReleases(ctx, repo, e.Subject, e.Head)
	case effects.RecordMerge:
		return db.AddMerge(ctx, repo, e.Merge, e.Bypass)
	case effects.SavePolicy:
		return db.SavePolicy(ctx, repo.ID, *e.Policy)
	case effects.ForgetOrigin:
		return db.ForgetOrigin(ctx, repo.ID, e.Branch)
	case effects.Watch:
		return db.Watch(ctx, repo, head, e.Branch, e.Cleared)
	case effects.SaveSweep:
		return db.SaveSweep(ctx, repo.ID, e.Branch, e.Sweep)
	case effects.Queue:
		return db.Enqueue(ctx, store.Job(e))
	case effects.QueueGroups:
		return db.QueueGroups(ctx, repo, e.Target, e.Except)
	case effects.Pace:
		return db.Pace(ctx, repo.Installation, CallsPerPull, e)
	case effects.SetStage:
		return v.saveStage(ctx, store.Cancellation(e))
	case effects.TieDeploys:
		return db.TieDeploys(ctx, repo.ID, e.Run, head, e.Source, e.Awaited)
	case effects.AbandonDeploys:
		return db.AbandonDeploys(ctx, repo, e.Source)
	case effects.SaveInsistence:
		return db.SaveInsistence(ctx, store.Deploy(e))
	case effects.ForgetDeploy:
		return db.ForgetDeploy(ctx, store.Deploy(e))
	case effects.DraftComment:
		writer := v.known.Job(e.Pull, "")
		writer.Task = store.TaskComment
		return db.DraftComment(ctx, writer, e.Comment)
	}
	return fmt.Errorf("no way to apply %T", effect)
}

func (v *visit) settle(ctx context.Context, e effects.SettleAct) error {
	err := v.store.Settle(ctx, store.Settlement(e))
	if act := e.Act; err == nil && act.Outcome != gate.Ignored {
		v.log.InfoContext(ctx, "act settled", "repo", v.repo.Name, "subject", e.Crossing.Subject, "act", act.Verb,
			"method", act.Method, "actor", act.Actor.Login, "outcome", act.Outcome, "reason", act.Reason)
	}
	return err
}
