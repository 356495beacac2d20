package reconcile

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// compareBranches finds the protected branches that have moved unseen, and gives the default branch its first cleared tip.
// It gives no other branch one: to see it before its push's event would take that push for cleared.
func (s *survey) compareBranches(ctx context.Context) error {
	names, err := s.store.ClearedBranches(ctx, s.repo.ID)
	if err != nil {
		return err
	}
	if !slices.Contains(names, s.repo.DefaultBranch) {
		if _, err := s.protected(ctx, s.repo.DefaultBranch); err != nil && !errors.Is(err, errNoBranch) {
			return err
		}
	}
	last, err := s.lastValidPolicy(ctx)
	errs := []error{err}
	for _, name := range names {
		if s.isProtected(name, s.withFloor(rules{policy: last}).policy) {
			errs = append(errs, s.compareBranch(ctx, name))
		}
	}
	return errors.Join(errs...)
}

func (s *survey) compareBranch(ctx context.Context, name string) error {
	subject := pushSubject(name)
	stored, err := s.store.Branch(ctx, s.repo.ID, name)
	if err != nil {
		return err
	}
	swept, err := s.store.LastSweep(ctx, s.repo.ID, name)
	if err != nil {
		return err
	}
	tip, err := s.tip(ctx, name)
	if err != nil && !errors.Is(err, errNoBranch) {
		return err
	}
	bases := s.bases[subject]
	unjudged := tip != "" && tip != stored.Cleared && len(bases) == 0
	if unjudged || slices.ContainsFunc(bases, func(b store.Basis) bool { return b.Head != tip }) {
		if err := s.queue(ctx, subject, tip, true); err != nil {
			return err
		}
	}
	if tip == "" || tip == swept.Tip {
		return nil
	}
	return s.store.Enqueue(ctx, store.SweepJob(s.repo.Repo, name))
}

const queuePrefix = "gh-readonly-queue/"

// compareGroups goes by the queue's branches, since no call lists merge groups.
func (s *survey) compareGroups(ctx context.Context) error {
	tips, err := s.repo.TipsUnder(ctx, queuePrefix)
	if err != nil {
		return err
	}
	var errs []error
	accept := func(d store.Delivery) {
		d.Job.Repo = s.repo.Repo
		errs = append(errs, s.store.Accept(ctx, d))
	}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		base := path.Dir(strings.TrimPrefix(name, queuePrefix))
		key := groupKey{head: tips[name], pull: queuedPull(name), base: base}
		if key.pull != 0 && base != "." && s.bases[key.subject()] == nil {
			accept(store.Delivery{Job: store.Job{Subject: key.subject(), Head: key.head}, Wakes: base})
		}
	}
	queued := slices.Collect(maps.Values(tips))
	for subject, bases := range s.bases {
		// A group whose name gave no number may be on a branch that is not listed here.
		if kind, key := subject.Split(); kind == gate.GroupKind && parseGroupKey(key).pull != 0 && !slices.Contains(queued, bases[0].Head) {
			accept(store.Delivery{Job: store.Job{Subject: subject}, Act: &gate.Act{Kind: gate.Close, Ref: "its branch is gone"}})
		}
	}
	return errors.Join(errs...)
}

// compareDeploys finds the commits with a waiting deploy that has had no answer, and those whose deploys wait no more.
func (s *survey) compareDeploys(ctx context.Context) error {
	stored, err := s.store.WaitingHeads(ctx, s.repo.ID)
	if err != nil {
		return err
	}
	runs, err := s.repo.RunsWithStatus(ctx, runWaiting)
	if err != nil {
		return err
	}
	heads := slices.DeleteFunc(stored, func(head string) bool {
		return slices.ContainsFunc(runs, func(run github.Run) bool { return run.HeadSHA == head })
	})
	var errs []error
	for _, run := range runs {
		if run.Status != runWaiting || !github.IsObjectID(run.HeadSHA) || slices.Contains(heads, run.HeadSHA) {
			continue
		}
		unanswered, err := s.hasUnanswered(ctx, run.ID)
		if errs = append(errs, err); unanswered {
			heads = append(heads, run.HeadSHA)
		}
	}
	for _, head := range heads {
		errs = append(errs, s.store.Enqueue(ctx, store.Job{Repo: s.repo.Repo, Head: head, Runs: true}))
	}
	return errors.Join(errs...)
}

func (s *survey) hasUnanswered(ctx context.Context, run int64) (bool, error) {
	accounted, err := s.store.AccountedFor(ctx, s.repo.ID, run)
	if err != nil {
		return false, err
	}
	pending, err := s.repo.PendingDeployments(ctx, run)
	return slices.ContainsFunc(pending, func(environment string) bool { return !slices.Contains(accounted, environment) }), err
}
