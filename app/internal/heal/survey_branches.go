package heal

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
		if err := s.judge.StartGuarding(ctx, s.repo, s.job); err != nil {
			return err
		}
	}
	rules, err := s.judge.LastPolicy(ctx, s.repo)
	errs := []error{err}
	for _, name := range names {
		if gate.IsProtected(name, s.repo.DefaultBranch, rules) {
			errs = append(errs, s.compareBranch(ctx, name))
		}
	}
	return errors.Join(errs...)
}

func (s *survey) compareBranch(ctx context.Context, name string) error {
	subject := gate.PushSubject(name)
	stored, err := s.store.Branch(ctx, s.repo.ID, name)
	if err != nil {
		return err
	}
	swept, err := s.store.LastSweep(ctx, s.repo.ID, name)
	if err != nil {
		return err
	}
	tip, err := s.repo.Tip(ctx, name)
	if errors.Is(err, github.ErrNotFound) {
		tip = ""
	} else if err != nil {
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

// compareGroups goes by the queue's branches, since no call lists merge groups.
func (s *survey) compareGroups(ctx context.Context) error {
	tips, err := s.repo.TipsUnder(ctx, gate.QueuePrefix)
	if err != nil {
		return err
	}
	var errs []error
	accept := func(d store.Delivery) {
		d.Job.Repo = s.repo.Repo
		errs = append(errs, s.store.Accept(ctx, d))
	}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		base := path.Dir(strings.TrimPrefix(name, gate.QueuePrefix))
		group := gate.Group{Head: tips[name], Pull: gate.QueuedPull(name), Base: base}
		if group.Pull != 0 && base != "." && s.bases[group.Subject()] == nil {
			accept(store.Delivery{Job: store.Job{Subject: group.Subject(), Head: group.Head}, Wakes: base})
		}
	}
	queued := slices.Collect(maps.Values(tips))
	for subject, bases := range s.bases {
		// A group whose name gave no number may be on a branch that is not listed here.
		if subject.Group().Pull != 0 && !slices.Contains(queued, bases[0].Head) {
			accept(store.Delivery{Job: store.Job{Subject: subject}, Act: &gate.Act{Verb: gate.Close, Ref: "its branch is gone"}})
		}
	}
	return errors.Join(errs...)
}
