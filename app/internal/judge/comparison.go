package judge

import (
	"context"
	"slices"
)

// A comparison says what a commit is judged against.
type comparison struct {
	baseline string
	// direct compares the two trees, and not the commit with a merge base. An empty baseline then has no files.
	direct bool
}

func directly(baseline string) comparison { return comparison{baseline: baseline, direct: true} }

// runComparison says what a commit that is bound for a protected branch is compared with before
// it may run or deploy. That is always something cleared, and the commit itself if it has been.
func (v *view) runComparison(ctx context.Context, r rules, target, head string) (comparison, error) {
	b, err := v.protected(ctx, target)
	if err != nil {
		return comparison{}, err
	}
	if cleared, err := v.wasCleared(ctx, head); err != nil || cleared {
		return directly(head), err
	}
	base, err := v.repo.MergeBase(ctx, b.cleared, head)
	if err != nil || base == head {
		return directly(b.cleared), err
	}
	switch trusted, err := v.trustedAncestor(ctx, r, b, base); {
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
func (v *view) trustedAncestor(ctx context.Context, r rules, b *branch, commit string) (string, error) {
	if cleared, err := v.wasCleared(ctx, commit); err != nil || cleared || commit == "" {
		return commit, err
	}
	oldest, err := v.repo.MergeBase(ctx, b.first, commit)
	if err != nil || oldest == commit { // it is from before holdgate was installed
		return commit, err
	}
	if passes, err := v.passes(ctx, r, directly(b.cleared), commit); err != nil || passes {
		return commit, err
	}
	chain, err := v.chain(ctx, b.first, commit)
	if err != nil {
		return "", err
	}
	for _, ancestor := range slices.Backward(chain) {
		if cleared, err := v.wasCleared(ctx, ancestor.ID); err != nil || cleared {
			return ancestor.ID, err
		}
	}
	return oldest, nil
}

// orphanComparison is runComparison for an orphan: a commit that no crossing gives a target. It goes by
// where the commit is in history. A ref's name says nothing: anyone can make a tag called "main".
func (v *view) orphanComparison(ctx context.Context, r rules) (comparison, error) {
	against, err := v.runComparison(ctx, r, v.repo.DefaultBranch, v.head)
	if err != nil || against.direct && against.baseline != "" {
		return against, err
	}
	tips, err := v.store.ClearedTips(ctx, v.repo.ID)
	for _, tip := range tips {
		if tip == v.branches[v.repo.DefaultBranch].cleared {
			continue
		}
		if within, err := v.repo.IsAncestor(ctx, v.head, tip); err != nil || within {
			return directly(tip), err
		}
	}
	return against, err
}
