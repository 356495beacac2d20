package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A survey compares one repository on GitHub with what has been published, and queues a job for each difference.
// It judges nothing itself, and where nothing has changed it makes only conditional requests.
type survey struct {
	*pass
	// bases and histories are read before GitHub is, so that what comes meanwhile is not taken for gone.
	bases map[gate.Subject][]store.Basis
	// histories are those of the subjects that have approvals, or acts to settle.
	histories map[gate.Subject]gate.History
	// underway has the commits whose first verdicts may merely be waiting their turn.
	underway map[string]bool
	// paced are the jobs that can wait their turn.
	paced []store.Job
}

func (r *Reconciler) survey(ctx context.Context, repo *github.Repo, job store.Job) error {
	if repo.DefaultBranch == "" { // GitHub would not describe it, so it waits for an event that does
		return nil
	}
	s := &survey{pass: r.newPass(repo, job, ""), histories: map[gate.Subject]gate.History{}}
	if err := s.load(ctx); err != nil {
		return err
	}
	var errs []error
	for _, part := range []struct {
		name    string
		compare func(context.Context) error
	}{
		{"reviews", s.findDismissals}, {"branches", s.compareBranches}, {"pull requests", s.comparePulls},
		{"merge groups", s.compareGroups}, {"waiting deploys", s.compareDeploys},
	} {
		if err := part.compare(ctx); !github.IsEmptyRepository(err) {
			errs = append(errs, r.unlessUnavailable(ctx, part.name, repo.Installation, err))
		}
	}
	errs = append(errs, s.compareOthers(ctx))
	if len(s.paced) > 0 {
		errs = append(errs, r.store.Pace(ctx, repo.Installation, callsPerPull, s.paced))
	}
	return errors.Join(errs...)
}

func (s *survey) load(ctx context.Context) (err error) {
	if s.underway, err = s.store.Underway(ctx, s.repo.ID); err != nil {
		return err
	}
	if s.bases, err = s.store.Bases(ctx, s.repo.ID); err != nil {
		return err
	}
	subjects, err := s.store.ActedOn(ctx, s.repo.ID)
	for _, subject := range subjects {
		if s.histories[subject], err = s.store.History(ctx, s.repo.ID, subject); err != nil {
			break
		}
	}
	return err
}

// awaitsVerdict keeps a survey from doubling a backlog.
func (s *survey) awaitsVerdict(subject gate.Subject, head string) bool {
	return s.underway[head] && slices.Contains(s.bases[subject], store.Basis{Subject: subject, Head: head})
}

// queue paces a job unless it is urgent, as it is if a success may stand that should not.
func (s *survey) queue(ctx context.Context, subject gate.Subject, head string, urgent bool) error {
	job := store.Job{Repo: s.repo.Repo, Subject: subject, Head: head}
	if urgent || slices.ContainsFunc(s.histories[subject], func(act gate.Act) bool { return act.Outcome == gate.Pending }) {
		return s.store.Enqueue(ctx, job)
	}
	s.paced = append(s.paced, job)
	return nil
}

// findDismissals reads reviews only to take approvals away. Who dismissed one, the list does not say.
func (s *survey) findDismissals(ctx context.Context) error {
	var errs []error
	for _, subject := range slices.Sorted(maps.Keys(s.histories)) {
		history := s.histories[subject]
		unsettled := slices.DeleteFunc(slices.Clone(history), func(act gate.Act) bool { return act.Kind != gate.Approve || act.Outcome != gate.Pending })
		reviews := slices.DeleteFunc(append(history.Standing(), unsettled...), func(act gate.Act) bool { return act.Method != policy.MethodReview })
		if len(reviews) == 0 {
			continue
		}
		dismissed, err := s.repo.DismissedReviews(ctx, pullNumber(subject))
		errs = append(errs, err)
		for _, id := range dismissed {
			act := gate.Act{Kind: gate.Dismiss, Method: policy.MethodReview, Ref: strconv.FormatInt(id, 10)}
			if slices.ContainsFunc(reviews, func(review gate.Act) bool { return review.Ref == act.Ref }) {
				errs = append(errs, s.store.Accept(ctx, store.Delivery{Job: store.Job{Repo: s.repo.Repo, Subject: subject}, Act: &act}))
			}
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
	open := map[gate.Subject]bool{}
	for _, pull := range pulls {
		if open[pullSubject(pull.Number)] = true; github.IsObjectID(pull.Head.SHA) {
			errs = append(errs, s.compareOpen(ctx, pull))
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(s.bases)) {
		if subject.Kind() == gate.PullKind && !open[subject] {
			errs = append(errs, s.compareUnlisted(ctx, subject))
		}
	}
	return errors.Join(errs...)
}

func (s *survey) compareOpen(ctx context.Context, pull github.Pull) error {
	want := s.basisOf(gate.Crossing{Repo: s.repo.Repo, Subject: pullSubject(pull.Number), Head: pull.Head.SHA, Base: pull.Base.Ref, Target: pull.Target()})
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
	passes := slices.ContainsFunc(slices.Collect(maps.Values(shown)), func(run store.Run) bool { return run.State.Clears() || run.GitHubID == 0 })
	return s.queue(ctx, want.Subject, want.Head, moved && passes)
}

// compareUnlisted is for a pull request that has closed unseen, whose approvals must end before it can be reopened, or that GitHub has deleted.
func (s *survey) compareUnlisted(ctx context.Context, subject gate.Subject) error {
	_, err := s.repo.Pull(ctx, pullNumber(subject))
	if err == nil {
		return s.queue(ctx, subject, "", len(s.histories[subject].Standing()) > 0)
	} else if !errors.Is(err, github.ErrNotFound) {
		return err
	}
	var errs []error
	for _, b := range s.bases[subject] {
		// Others at the commit may have been showing its verdict.
		errs = append(errs, s.store.Enqueue(ctx, store.Job{Repo: s.repo.Repo, Head: b.Head}), s.store.RemoveHead(ctx, s.repo.ID, b.Head, subject))
	}
	return errors.Join(errs...)
}

// compareOthers finds the branches, merge groups and deploys whose verdicts are missing, or from under another floor or default branch.
func (s *survey) compareOthers(ctx context.Context) (err error) {
	for _, subject := range slices.Sorted(maps.Keys(s.bases)) {
		outdated := func(b store.Basis) bool {
			return b != s.basisOf(gate.Crossing{Repo: s.repo.Repo, Subject: subject, Head: b.Head}) && !s.awaitsVerdict(subject, b.Head)
		}
		if subject.Kind() != gate.PullKind && slices.ContainsFunc(s.bases[subject], outdated) {
			err = errors.Join(err, s.queue(ctx, subject, "", false))
		}
	}
	return err
}
