package judge

import (
	"cmp"
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A branch is a protected one. All between its cleared tip and its tip still needs approval.
type branch struct {
	name                string
	first, cleared, tip string
	// createdAs is its first commit, if a delivered push created it.
	createdAs string
	// authors are those of what is not cleared.
	authors []gate.Person
}

// tipUnder is tip, which for a protected branch first brings the cleared tip up to date.
func (v *view) tipUnder(ctx context.Context, name string, r rules) (string, error) {
	if v.isProtected(name, r.policy) {
		if _, err := v.protected(ctx, name); err != nil {
			return "", err
		}
	}
	return v.tip(ctx, name)
}

// protected returns a protected branch, with its cleared tip as far on as it goes by itself.
func (v *view) protected(ctx context.Context, name string) (*branch, error) {
	for v.branches[name] == nil {
		b, err := v.readBranch(ctx, name)
		if err == nil {
			err = v.catchUp(ctx, b)
		}
		if err == nil {
			v.branches[name] = b
		} else if !errors.Is(err, store.ErrMoved) {
			return nil, err
		}
	}
	return v.branches[name], nil
}

// readBranch reads the tip after the cleared tip, or the latter could be moved back to an older tip.
func (v *view) readBranch(ctx context.Context, name string) (*branch, error) {
	stored, err := v.store.Branch(ctx, v.repo.ID, name)
	if err != nil {
		return nil, err
	}
	delete(v.tips, name)
	b := &branch{name: name, first: stored.First, cleared: stored.Cleared, createdAs: stored.CreatedAs}
	if b.tip, err = v.tip(ctx, name); err != nil || b.cleared != "" {
		return b, err
	}
	if b.first, err = v.startOf(ctx, b, stored); err != nil {
		return nil, err
	}
	return b, v.move(ctx, b, store.Advance{To: b.first})
}

// startOf chooses a branch's first cleared tip, such that no push that was delivered is waved through.
func (v *view) startOf(ctx context.Context, b *branch, stored store.Branch) (string, error) {
	switch {
	case stored.Origin != "":
		_, err := v.repo.Reader().Snapshot(ctx, stored.Origin)
		if errors.Is(err, github.ErrNotFound) {
			return b.tip, nil
		}
		return stored.Origin, err
	case stored.CreatedAs == "" || b.name == v.repo.DefaultBranch:
		return b.tip, nil
	}
	start, err := v.cutFrom(ctx, stored.CreatedAs)
	if err != nil {
		return "", err
	}
	return cmp.Or(start, v.branches[v.repo.DefaultBranch].cleared), nil
}

// cutFrom returns as much of a new protected branch as is cleared already, or "". Anyone can create one under a pattern such as "release/*".
func (v *view) cutFrom(ctx context.Context, commit string) (string, error) {
	r, err := v.rules(ctx)
	if err != nil {
		return "", err
	}
	if cleared, err := v.wasCleared(ctx, commit); err != nil || cleared {
		return commit, err
	}
	trunk := v.branches[v.repo.DefaultBranch]
	base, err := v.repo.MergeBase(ctx, trunk.cleared, commit)
	if err != nil {
		return "", err
	}
	return v.trustedAncestor(ctx, r, trunk, base)
}

// recut moves a new branch's start up, once more of what it was cut from has been cleared.
func (v *view) recut(ctx context.Context, b *branch) error {
	if b.createdAs == "" || b.cleared == b.createdAs || b.cleared == b.tip || b.name == v.repo.DefaultBranch {
		return nil
	}
	start, err := v.cutFrom(ctx, b.createdAs)
	if err != nil || start == "" || start == b.cleared {
		return err
	}
	if behind, err := v.repo.IsAncestor(ctx, b.cleared, start); err != nil || !behind {
		return err
	}
	return v.move(ctx, b, store.Advance{To: start, Reason: "cleared on the branch that this was cut from"})
}

func (v *view) move(ctx context.Context, b *branch, a store.Advance) error {
	a.Branch, a.From = b.name, b.cleared
	err := v.store.Advance(ctx, v.repo.Repo, a)
	if err == nil {
		b.cleared = a.To
	}
	return err
}

// catchUp advances a cleared tip. A job that is about something else leaves a tip that is known to be held alone.
func (v *view) catchUp(ctx context.Context, b *branch) error {
	if b.cleared == b.tip {
		return nil
	}
	subject := gate.PushSubject(b.name)
	if v.job.Subject == subject || v.head == b.tip {
		return v.advance(ctx, b)
	}
	checks, err := v.store.LatestRuns(ctx, v.repo.ID, b.tip)
	if last := checks[gate.PushCheck]; err != nil || last.State == gate.Held && last.Subject == subject {
		return err
	}
	if err := v.advance(ctx, b); err != nil {
		return err
	}
	// The push's event may be lost, and its check is the only way to release it.
	return v.store.Enqueue(ctx, store.Job{Delivery: v.job.Delivery, Repo: v.repo.Repo, Subject: subject, Head: b.tip})
}

func (v *view) advance(ctx context.Context, b *branch) error {
	err := v.recut(ctx, b)
	for err == nil && b.cleared != b.tip {
		var a store.Advance
		if a, err = v.nextAdvance(ctx, b); err != nil || a.To == "" {
			return err
		}
		err = v.move(ctx, b, a)
	}
	return err
}

// nextAdvance returns a move that needs no human, or one with no To.
func (v *view) nextAdvance(ctx context.Context, b *branch) (a store.Advance, err error) {
	var r rules
	if b.name == v.repo.DefaultBranch {
		r, err = v.rulesAt(ctx, b.cleared)
	} else {
		r, err = v.rules(ctx)
	}
	switch {
	case err != nil:
		return a, err
	case r.observes():
		return store.Advance{To: b.tip, Reason: "observe mode"}, nil
	case !r.dependsOnAuthors():
		if passes, err := v.passes(ctx, r, directly(b.cleared), b.tip); err != nil || passes {
			return store.Advance{To: b.tip, Reason: "nothing held"}, err
		}
	}
	a.Reason = "nothing held but what was approved before it was merged"
	a.To, b.authors, err = v.nextCovered(ctx, r, b.cleared, b.tip, func(commit github.Commit) (step, error) {
		return v.stepOnBranch(ctx, r, b.name, commit.ID)
	})
	return a, err
}

func (v *view) passes(ctx context.Context, r rules, against comparison, head string) (bool, error) {
	report, err := v.scan(ctx, r, against, head)
	return err == nil && report.Verdict == detectors.Pass, err
}

func (v *view) wasCleared(ctx context.Context, commit string) (bool, error) {
	branches, err := v.store.ClearedOn(ctx, v.repo.ID, commit)
	return len(branches) > 0, err
}
