package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
)

// judgeCrossings gives a verdict to each pull request, merge group and push at the commit. Pull requests come first, since they
// may answer for pushes. An error means that one may be unaccounted for, and then none of the commit's checks may succeed.
func (v *visit) judgeCrossings(ctx context.Context) error {
	k, subjects := v.known, crossings.SubjectsHere(v.heads, v.known.Subject)
	knownErr := errors.Join(v.judgeAll(ctx, crossings.Group{}, subjects.Groups), v.judgeAll(ctx, crossings.Pull{}, subjects.Pulls))
	unheard, listErr := facts.Decide(ctx, k, func() []gate.Subject { return crossings.UnheardPulls(k, v.verdicts) })
	err := errors.Join(knownErr, listErr, v.judgeAll(ctx, crossings.Pull{}, unheard), v.judgePushes(ctx, subjects.Pushes))
	for i, verdict := range v.verdicts {
		if err != nil && verdict.State.Clears() {
			v.verdicts[i] = verdict.Failed(err)
		}
	}
	return err
}

// judgePushes judges the branches at the commit whose question no pull request asks.
func (v *visit) judgePushes(ctx context.Context, known []gate.Subject) error {
	k := v.known
	hints, err := facts.Decide(ctx, k, func() []github.Run {
		if len(crossings.Abandoned(k, v.ended)) > 0 {
			return nil // what ran on an abandoned branch is not to give it a new check
		}
		return crossings.BranchRuns(k, v.verdicts)
	})
	if err == nil && len(hints) > 0 {
		err = v.advance(ctx)
	}
	if err != nil {
		return err
	}
	pushes, err := facts.Decide(ctx, k, func() []gate.Subject { return crossings.PushesHere(k, known, v.verdicts, hints) })
	if err == nil && len(pushes) > 1 {
		if err = v.advance(ctx); err == nil {
			pushes, err = facts.Decide(ctx, k, func() []gate.Subject { return crossings.ProtectedFirst(k, pushes) })
		}
	}
	return errors.Join(err, each(pushes, func(subject gate.Subject) error {
		if !v.verdicts.SpeakFor(k.Repo(), subject.Branch()) {
			return v.judgeSubject(ctx, crossings.Push{Earlier: v.verdicts}, subject)
		}
		if v.departed = append(v.departed, subject); subject == k.Subject {
			v.own = &gate.Crossing{Subject: subject, Open: true, Head: k.Head}
		}
		return nil
	}))
}

func (v *visit) judgeAll(ctx context.Context, kind crossings.Kind, subjects []gate.Subject) error {
	return each(subjects, func(subject gate.Subject) error { return v.judgeSubject(ctx, kind, subject) })
}

// judgeSubject finds where a subject is now, and judges it if that is here. It does so once in a visit.
func (v *visit) judgeSubject(ctx context.Context, kind crossings.Kind, subject gate.Subject) error {
	if slices.Contains(v.seen, subject) {
		return nil
	}
	v.seen = append(v.seen, subject)
	c, exists, err := v.locate(ctx, kind, subject)
	if err != nil || !exists {
		return err
	}
	if subject == v.known.Subject {
		v.own = &c.Crossing
	}
	if !c.Open {
		return v.close(ctx, kind, c)
	}
	if c.Head != v.known.Head {
		v.departed = append(v.departed, subject)
		return v.apply(ctx, effects.List{effects.RememberHead{Subject: subject, Commit: c.Head}})
	}
	verdict := v.judge(ctx, kind, c)
	if v.verdicts = append(v.verdicts, verdict); verdict.IsLast {
		v.departed = append(v.departed, subject)
	}
	if head, stored := v.headOf(subject); !stored {
		return v.apply(ctx, effects.List{effects.RememberHead(head)})
	}
	return nil
}

// locate reads the history first, so that no act is judged by a state of affairs older than itself.
func (v *visit) locate(ctx context.Context, kind crossings.Kind, subject gate.Subject) (c gate.Case, exists bool, err error) {
	if c.History, err = v.history(ctx, subject); err == nil && subject.Branch() != "" {
		err = v.advance(ctx, subject.Branch())
	}
	if err == nil {
		c.Crossing, err = facts.Decide(ctx, v.known, func() (found gate.Crossing) {
			found, exists = kind.Locate(v.known, subject, c.History)
			return found
		})
	}
	return c, exists, err
}

func (v *visit) history(ctx context.Context, subject gate.Subject) (gate.History, error) {
	return v.store.History(ctx, v.repo.ID, subject)
}

// close ends the approvals of a crossing that is found closed.
func (v *visit) close(ctx context.Context, kind crossings.Kind, c gate.Case) error {
	v.departed, v.closed = append(v.departed, c.Subject), append(v.closed, c.Crossing)
	if _, err := decide(ctx, v, func() (gate.History, effects.List) { return approvals.Close(v.known, c) }); err != nil {
		return err
	}
	if c.Subject.PullNumber() != 0 {
		if _, stored := v.headOf(c.Subject); !stored {
			return nil // it ended some time ago, and its branch may be in use again
		} else if err := v.advance(ctx); err != nil {
			return err
		}
	}
	v.ended = append(v.ended, c.Crossing)
	return v.do(ctx, func() effects.List { return kind.End(v.known, c.Crossing) })
}

// judge gives an open crossing its verdict, which is a failure if anything goes wrong.
func (v *visit) judge(ctx context.Context, kind crossings.Kind, c gate.Case) crossings.Verdict {
	var q crossings.Question
	var verdict crossings.Verdict
	err := v.advance(ctx, c.TargetBranch()...)
	if err == nil {
		q, err = decide(ctx, v, func() (crossings.Question, effects.List) {
			q := kind.Ask(v.known, c.Crossing)
			return q, q.Handover
		})
	}
	if err == nil && q.Handover != nil {
		c.History, err = v.history(ctx, c.Subject)
	}
	if err == nil {
		verdict, err = decide(ctx, v, func() (crossings.Verdict, effects.List) { return crossings.Decide(v.known, kind, c, q) })
	}
	if err == nil {
		return verdict
	}
	// The last valid policy gives the check its name.
	var rulesErr error
	c.Rules, rulesErr = v.lastRules(ctx)
	return crossings.Verdict{Case: c, Question: q, Check: kind.CheckName(c.Crossing, c.Policy)}.Failed(errors.Join(err, rulesErr))
}
