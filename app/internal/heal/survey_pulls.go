package heal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/intake"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// findDismissals reads reviews only to take approvals away. Who dismissed one, the list does not say.
func (s *survey) findDismissals(ctx context.Context) error {
	var errs []error
	for _, subject := range slices.Sorted(maps.Keys(s.histories)) {
		reviews := slices.DeleteFunc(s.histories[subject].Live(), func(act gate.Act) bool { return act.Method != policy.MethodReview })
		if len(reviews) == 0 {
			continue
		}
		dismissed, err := s.repo.DismissedReviews(ctx, subject.PullNumber())
		errs = append(errs, err)
		for _, id := range dismissed {
			act := gate.Act{Verb: gate.Dismiss, Method: policy.MethodReview, Ref: strconv.FormatInt(id, 10)}
			if slices.ContainsFunc(reviews, func(review gate.Act) bool { return review.Ref == act.Ref }) {
				errs = append(errs, s.store.Accept(ctx, store.Delivery{Job: store.Job{Repo: s.repo.Repo, Subject: subject}, Act: &act}))
			}
		}
	}
	return errors.Join(errs...)
}

// findRevocations reads comments only for revocations and rejections. One that it finds counts as if it had been delivered late.
// A rejection reaches beyond its own pull request, so those that are held are read too.
func (s *survey) findRevocations(ctx context.Context) error {
	subjects, err := s.store.HeldSubjects(ctx, s.repo.ID)
	errs := []error{err}
	for subject, history := range s.histories {
		if len(history.Live()) > 0 {
			subjects = append(subjects, subject)
		}
	}
	slices.Sort(subjects)
	for _, subject := range slices.Compact(subjects) {
		if subject.PullNumber() != 0 {
			errs = append(errs, s.findRevocationsOn(ctx, subject))
		}
	}
	return errors.Join(errs...)
}

func (s *survey) findRevocationsOn(ctx context.Context, pull gate.Subject) error {
	history, historyErr := s.store.History(ctx, s.repo.ID, pull)
	comments, err := s.repo.UneditedComments(ctx, pull.PullNumber())
	errs := []error{historyErr, err}
	for _, comment := range comments {
		act := intake.ActOfComment(comment.ID, comment.Body, comment.Writer, comment.At)
		known := slices.ContainsFunc(history, func(other gate.Act) bool { return other.Verb == act.Verb && other.Ref == act.Ref })
		if (act.Verb == gate.Revoke || act.Verb == gate.Reject) && act.Actor.Human && !known {
			errs = append(errs, s.store.Accept(ctx, store.Delivery{Job: store.Job{Repo: s.repo.Repo, Subject: pull}, Act: &act}))
		}
	}
	return errors.Join(errs...)
}

func (s *survey) comparePulls(ctx context.Context) error {
	pulls, err := s.repo.OpenPulls(ctx)
	if err != nil {
		return err
	}
	var errs []error
	s.targets = map[gate.Subject]string{}
	for _, pull := range pulls {
		if s.targets[gate.PullSubject(pull.Number)] = pull.Target(); github.IsObjectID(pull.Head.SHA) {
			errs = append(errs, s.compareOpen(ctx, pull))
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(s.bases)) {
		if _, open := s.targets[subject]; subject.Kind() == gate.PullKind && !open {
			errs = append(errs, s.compareUnlisted(ctx, subject))
		}
	}
	return errors.Join(errs...)
}

func (s *survey) compareOpen(ctx context.Context, pull github.Pull) error {
	want := s.judge.BasisOf(gate.Crossing{Repo: s.repo.Repo, Subject: gate.PullSubject(pull.Number), Head: pull.Head.SHA, Base: pull.Base.Ref, Target: pull.Target()})
	// It may be about to take over its branch's approvals.
	if len(s.histories[gate.PushSubject(pull.Head.Ref)].Live()) > 0 {
		if err := s.findRevocationsOn(ctx, want.Subject); err != nil && !github.IsUnavailable(err) {
			return err
		}
	}
	bases := s.bases[want.Subject]
	if len(bases) == 1 && bases[0] == want || s.awaitsVerdict(want.Subject, want.Head) {
		return nil
	}
	// A success that the commit earned elsewhere counts for a pull request that has come to it, or has another base.
	moved := !slices.ContainsFunc(bases, func(b store.Basis) bool { return b.Head == want.Head && b.Route == want.Route })
	shown, err := s.store.LatestRuns(ctx, s.repo.ID, want.Head)
	if err != nil {
		return err
	}
	clears := slices.ContainsFunc(slices.Collect(maps.Values(shown)), func(run store.Run) bool { return run.State.Clears() || run.GitHubID == 0 })
	return s.queue(ctx, want.Subject, want.Head, moved && clears)
}

// compareUnlisted is for a pull request that has closed unseen, whose approvals must end before it can be reopened, or that GitHub has deleted.
func (s *survey) compareUnlisted(ctx context.Context, subject gate.Subject) error {
	_, err := s.repo.Pull(ctx, subject.PullNumber())
	if err == nil {
		return s.queue(ctx, subject, "", len(s.histories[subject].InForce()) > 0)
	} else if !errors.Is(err, github.ErrNotFound) {
		return err
	}
	heads, err := s.store.Heads(ctx, s.repo.ID, subject)
	errs := []error{err}
	for _, head := range heads {
		// Others at the commit may have been showing its verdict.
		errs = append(errs, s.store.Enqueue(ctx, store.Job{Repo: s.repo.Repo, Head: head.Commit}), s.store.RemoveHead(ctx, s.repo.ID, head))
	}
	return errors.Join(errs...)
}
