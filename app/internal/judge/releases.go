package judge

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// keepRelease records what stands approved at a commit, for the merges and deploys that come after its subject has left it.
func (v *view) keepRelease(ctx context.Context, decided *verdict) error {
	switch {
	case decided.State == gate.Released && len(decided.Approvals) > 0 && v.isProtected(decided.Target, decided.Policy):
		return v.store.SaveRelease(ctx, v.repo.ID, store.Release{
			Subject: decided.Subject, Head: decided.Head, Target: decided.Target, Mark: decided.History.Mark(), Findings: gate.HeldIDs(decided.Report),
		})
	case decided.State == gate.Held:
		return v.store.DropReleases(ctx, v.repo.ID, decided.Subject, decided.Head)
	}
	return nil
}

// approvedAt returns the ids of the findings in those releases of a commit that count and have not been withdrawn.
func (v *view) approvedAt(ctx context.Context, commit string, counts func(store.Release, gate.History) (bool, error)) ([]string, error) {
	releases, err := v.store.Releases(ctx, v.repo.ID, commit)
	if err != nil {
		return nil, err
	}
	var approved []string
	for _, release := range releases {
		history, err := v.store.History(ctx, v.repo.ID, release.Subject)
		if err != nil {
			return nil, err
		}
		if counted, err := counts(release, history); err != nil {
			return nil, err
		} else if counted && !history.WithdrawnSince(release.Mark) {
			approved = append(approved, release.Findings...)
		}
	}
	return approved, nil
}

func (v *view) approvedIn(ctx context.Context, pull github.Pull) ([]string, error) {
	return v.approvedAt(ctx, pull.Head.SHA, func(r store.Release, _ gate.History) (bool, error) {
		return r.Subject == gate.PullSubject(pull.Number) && r.Target == pull.Target(), nil
	})
}

func (v *view) approvedAsGroup(ctx context.Context, branch, commit string) ([]string, error) {
	return v.approvedAt(ctx, commit, func(r store.Release, _ gate.History) (bool, error) {
		return r.Subject.Kind() == gate.GroupKind && r.Target == branch, nil
	})
}

// approvedAlready reports whether all that holds in a commit was released while a branch or a pull request was there,
// by approvals that still stand or that stood until a merge.
func (v *view) approvedAlready(ctx context.Context, r rules, against comparison, commit string) (bool, error) {
	report, err := v.scan(ctx, r, against, commit)
	if err != nil {
		return false, err
	}
	approved, err := v.approvedAt(ctx, commit, func(release store.Release, history gate.History) (bool, error) {
		if history.StandsSince(release.Mark) {
			return true, nil
		}
		return v.wasMerged(ctx, release.Subject)
	})
	return err == nil && gate.Covers(approved, report), err
}

// wasMerged is false for a subject that is no pull request, or that GitHub has deleted.
func (v *view) wasMerged(ctx context.Context, subject gate.Subject) (bool, error) {
	if subject.Kind() != gate.PullKind {
		return false, nil
	}
	pull, err := v.repo.Pull(ctx, subject.PullNumber())
	if errors.Is(err, github.ErrNotFound) {
		return false, nil
	}
	return pull.Merged, err
}
