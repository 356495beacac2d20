package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
func (p *pass) tipUnder(ctx context.Context, name string, r rules) (string, error) {
	if p.isProtected(name, r.policy) {
		if _, err := p.protected(ctx, name); err != nil {
			return "", err
		}
	}
	return p.tip(ctx, name)
}

// protected returns a protected branch, with its cleared tip as far on as it goes by itself.
func (p *pass) protected(ctx context.Context, name string) (*branch, error) {
	for p.branches[name] == nil {
		b, err := p.readBranch(ctx, name)
		if err == nil {
			err = p.catchUp(ctx, b)
		}
		if err == nil {
			p.branches[name] = b
		} else if !errors.Is(err, store.ErrMoved) {
			return nil, err
		}
	}
	return p.branches[name], nil
}

// readBranch reads the tip after the cleared tip, or the latter could be moved back to an older tip.
func (p *pass) readBranch(ctx context.Context, name string) (*branch, error) {
	stored, err := p.store.Branch(ctx, p.repo.ID, name)
	if err != nil {
		return nil, err
	}
	delete(p.tips, name)
	b := &branch{name: name, first: stored.First, cleared: stored.Cleared, createdAs: stored.CreatedAs}
	if b.tip, err = p.tip(ctx, name); err != nil || b.cleared != "" {
		return b, err
	}
	if b.first, err = p.startOf(ctx, b, stored); err != nil {
		return nil, err
	}
	return b, p.move(ctx, b, store.Advance{To: b.first})
}

// startOf chooses a branch's first cleared tip, such that no push that was delivered is waved through.
func (p *pass) startOf(ctx context.Context, b *branch, stored store.Branch) (string, error) {
	switch {
	case stored.Origin != "":
		_, err := p.repo.Reader().Snapshot(ctx, stored.Origin)
		if errors.Is(err, github.ErrNotFound) {
			return b.tip, nil
		}
		return stored.Origin, err
	case stored.CreatedAs == "" || b.name == p.repo.DefaultBranch:
		return b.tip, nil
	}
	start, err := p.cutFrom(ctx, stored.CreatedAs)
	if err != nil {
		return "", err
	}
	return cmp.Or(start, p.branches[p.repo.DefaultBranch].cleared), nil
}

// cutFrom returns as much of a new protected branch as is cleared already, or "". Anyone can create one under a pattern such as "release/*".
func (p *pass) cutFrom(ctx context.Context, commit string) (string, error) {
	r, err := p.rules(ctx)
	if err != nil {
		return "", err
	}
	if cleared, err := p.wasCleared(ctx, commit); err != nil || cleared {
		return commit, err
	}
	trunk := p.branches[p.repo.DefaultBranch]
	base, err := p.repo.MergeBase(ctx, trunk.cleared, commit)
	if err != nil {
		return "", err
	}
	return p.trustedAncestor(ctx, r, trunk, base)
}

// recut moves a new branch's start up, once more of what it was cut from has been cleared.
func (p *pass) recut(ctx context.Context, b *branch) error {
	if b.createdAs == "" || b.cleared == b.createdAs || b.cleared == b.tip || b.name == p.repo.DefaultBranch {
		return nil
	}
	start, err := p.cutFrom(ctx, b.createdAs)
	if err != nil || start == "" || start == b.cleared {
		return err
	}
	if behind, err := p.repo.IsAncestor(ctx, b.cleared, start); err != nil || !behind {
		return err
	}
	return p.move(ctx, b, store.Advance{To: start, Reason: "cleared on the branch that this was cut from"})
}

func (p *pass) move(ctx context.Context, b *branch, a store.Advance) error {
	a.Branch, a.From = b.name, b.cleared
	err := p.store.Advance(ctx, p.repo.Repo, a)
	if err == nil {
		b.cleared = a.To
	}
	return err
}

// catchUp advances a cleared tip. A job that is about something else leaves a tip that is known to be held alone.
func (p *pass) catchUp(ctx context.Context, b *branch) error {
	if b.cleared == b.tip {
		return nil
	}
	subject := gate.PushSubject(b.name)
	if p.job.Subject == subject || p.head == b.tip {
		return p.advance(ctx, b)
	}
	checks, err := p.store.LatestRuns(ctx, p.repo.ID, b.tip)
	if last := checks[gate.PushCheck]; err != nil || last.State == gate.Held && last.Subject == subject {
		return err
	}
	if err := p.advance(ctx, b); err != nil {
		return err
	}
	// The push's event may be lost, and its check is the only way to release it.
	return p.store.Enqueue(ctx, store.Job{Delivery: p.job.Delivery, Repo: p.repo.Repo, Subject: subject, Head: b.tip})
}

func (p *pass) advance(ctx context.Context, b *branch) error {
	err := p.recut(ctx, b)
	for err == nil && b.cleared != b.tip {
		var a store.Advance
		if a, err = p.nextAdvance(ctx, b); err != nil || a.To == "" {
			return err
		}
		err = p.move(ctx, b, a)
	}
	return err
}

// nextAdvance returns a move that needs no human, or one with no To.
func (p *pass) nextAdvance(ctx context.Context, b *branch) (a store.Advance, err error) {
	var r rules
	if b.name == p.repo.DefaultBranch {
		r, err = p.rulesAt(ctx, b.cleared)
	} else {
		r, err = p.rules(ctx)
	}
	switch {
	case err != nil:
		return a, err
	case r.observes():
		return store.Advance{To: b.tip, Reason: "observe mode"}, nil
	case !r.dependsOnAuthors():
		if passes, err := p.passes(ctx, r, directly(b.cleared), b.tip); err != nil || passes {
			return store.Advance{To: b.tip, Reason: "nothing held"}, err
		}
	}
	a.Reason = "nothing held but what was approved before it was merged"
	a.To, b.authors, err = p.nextCovered(ctx, r, b.cleared, b.tip, func(commit github.Commit) (step, error) {
		return p.stepOnBranch(ctx, r, b.name, commit.ID)
	})
	return a, err
}

func (p *pass) passes(ctx context.Context, r rules, against comparison, head string) (bool, error) {
	report, err := p.scan(ctx, r, against, head)
	return err == nil && report.Verdict == detectors.Pass, err
}

func (p *pass) wasCleared(ctx context.Context, commit string) (bool, error) {
	branches, err := p.store.ClearedOn(ctx, p.repo.ID, commit)
	return len(branches) > 0, err
}

// watch has a held commit looked at again when a cleared tip that it may be waiting for moves.
func (p *pass) watch(ctx context.Context) error {
	if !slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.State == gate.Held }) {
		return nil
	}
	var errs []error
	for name, b := range p.branches {
		if b.cleared != b.tip || slices.ContainsFunc(p.verdicts, func(v verdict) bool { return v.Subject.Kind() == gate.GroupKind }) {
			errs = append(errs, p.store.Watch(ctx, p.repo.Repo, p.head, name, b.cleared))
		}
	}
	return errors.Join(errs...)
}
