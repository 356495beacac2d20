package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/store"
)

var errUnjustified = errors.New("a clearance lacks the grounds that it needs")

// grant is the one way to a successful check, an approved deploy, a started run or a later cleared tip.
// docs/threat-model.md says how each of its grounds can come about.
func (v *visit) grant(ctx context.Context, c effects.Clearance) error {
	if !c.IsJustified() {
		return fmt.Errorf("%w: %T on %q", errUnjustified, c.Passage, c.On)
	}
	switch passage := c.Passage.(type) {
	case effects.SuccessfulCheck:
		return v.createCheck(ctx, effects.Check(passage))
	case effects.ApproveDeploy:
		return v.answerDeploy(ctx, effects.Message(passage), github.Approve)
	case effects.StartRun:
		_, err := v.repo.ApproveRun(ctx, passage.Run)
		return err
	case effects.Rerun:
		switch accepted, err := v.repo.Rerun(ctx, passage.Run); {
		case errors.Is(err, github.ErrNoPermission) || unlessFinal(err) != nil:
			return err
		case !accepted:
			return v.saveStage(ctx, store.Cancellation(passage).At(store.Missed))
		}
		return v.saveStage(ctx, store.Cancellation(passage).At(store.Restarted))
	case effects.MoveTip:
		err := v.store.Advance(ctx, v.repo.Repo, store.Advance(passage))
		if err == nil {
			v.known.NoteAdvance(store.Advance(passage))
		}
		return err
	case effects.SaveRelease:
		return v.store.SaveRelease(ctx, v.repo.Repo, store.Release(passage))
	}
	return fmt.Errorf("no way to apply %T", c.Passage)
}
