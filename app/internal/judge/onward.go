package judge

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
)

// onwardComparison says what a commit that is bound for a protected branch is compared with before
// it may run or deploy. That is always something cleared, and the commit itself if it has been.
func (p *pass) onwardComparison(ctx context.Context, r rules, target, head string) (comparison, error) {
	b, err := p.protected(ctx, target)
	if err != nil {
		return comparison{}, err
	}
	if cleared, err := p.wasCleared(ctx, head); err != nil || cleared {
		return directly(head), err
	}
	base, err := p.repo.MergeBase(ctx, b.cleared, head)
	if err != nil || base == head {
		return directly(b.cleared), err
	}
	switch trusted, err := p.trustedAncestor(ctx, r, b, base); {
	case err != nil || trusted == "":
		return directly(""), err
	case trusted == base:
		return comparison{baseline: b.cleared}, nil
	default:
		return comparison{baseline: trusted}, nil
	}
}

// trustedAncestor returns a commit of a branch's history or, if that may hold what was never approved
// and since taken out, the nearest ancestor that cannot. It returns "" if there is none.
func (p *pass) trustedAncestor(ctx context.Context, r rules, b *branch, commit string) (string, error) {
	if cleared, err := p.wasCleared(ctx, commit); err != nil || cleared || commit == "" {
		return commit, err
	}
	oldest, err := p.repo.MergeBase(ctx, b.first, commit)
	if err != nil || oldest == commit { // it is from before holdgate was installed
		return commit, err
	}
	if passes, err := p.passes(ctx, r, directly(b.cleared), commit); err != nil || passes {
		return commit, err
	}
	chain, err := p.chain(ctx, b.first, commit)
	if err != nil {
		return "", err
	}
	for _, ancestor := range slices.Backward(chain) {
		if cleared, err := p.wasCleared(ctx, ancestor.ID); err != nil || cleared {
			return ancestor.ID, err
		}
	}
	return oldest, nil
}

// strayComparison is onwardComparison for a commit that no crossing gives a target. It goes by
// where the commit is in history. A ref's name says nothing: anyone can make a tag called "main".
func (p *pass) strayComparison(ctx context.Context, r rules) (comparison, error) {
	against, err := p.onwardComparison(ctx, r, p.repo.DefaultBranch, p.head)
	if err != nil || against.direct && against.baseline != "" {
		return against, err
	}
	tips, err := p.store.ClearedTips(ctx, p.repo.ID)
	for _, tip := range tips {
		if tip == p.branches[p.repo.DefaultBranch].cleared {
			continue
		}
		if within, err := p.repo.IsAncestor(ctx, p.head, tip); err != nil || within {
			return directly(tip), err
		}
	}
	return against, err
}

// approvedAlready reports whether all that holds in a commit was released while a branch or a pull request was there,
// by approvals that still stand or that stood until a merge.
func (p *pass) approvedAlready(ctx context.Context, r rules, against comparison, commit string) (bool, error) {
	report, err := p.scan(ctx, r, against, commit)
	if err != nil {
		return false, err
	}
	approved, err := p.approvedAt(ctx, commit, func(release store.Release, history gate.History) (bool, error) {
		if history.StandsSince(release.Mark) {
			return true, nil
		}
		return p.wasMerged(ctx, release.Subject)
	})
	return err == nil && gate.Covers(approved, report), err
}
