package heal

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A survey compares one repository on GitHub with what has been published, and queues a job for each difference.
// It judges nothing itself, and where nothing has changed it makes only conditional requests, but for a daily look at each check.
type survey struct {
	appID int64
	repo  *github.Repo
	job   store.Job
	store *store.Store
	judge *judge.Judge
	// bases and histories are read before GitHub is, so that what comes meanwhile is not taken for gone.
	bases map[gate.Subject][]store.Basis
	// histories are those of the subjects that have approvals, or acts to settle.
	histories map[gate.Subject]gate.History
	// underway has the commits whose first verdicts may merely be waiting their turn.
	underway map[string]bool
	// targets has the target of each open pull request, once those are compared.
	targets map[gate.Subject]string
	// paced are the jobs that can wait their turn.
	paced []store.Job
}

func (h *Healer) survey(ctx context.Context, repo *github.Repo, job store.Job) error {
	if repo.DefaultBranch == "" { // GitHub would not describe it, so it waits for an event that does
		return nil
	}
	s := &survey{appID: h.github.ID(), repo: repo, job: job, store: h.store, judge: h.judge, histories: map[gate.Subject]gate.History{}}
	if err := s.load(ctx); err != nil {
		return err
	}
	var errs []error
	for _, part := range []struct {
		name    string
		compare func(context.Context) error
	}{
		{"reviews", s.findDismissals}, {"comments", s.findRevocations},
		{"branches", s.compareBranches}, {"pull requests", s.comparePulls},
		{"merge groups", s.compareGroups}, {"waiting deploys", s.compareDeploys}, {"expired checks", s.findExpiredChecks},
	} {
		if err := part.compare(ctx); !github.IsEmptyRepository(err) {
			errs = append(errs, h.unlessUnavailable(ctx, part.name, repo.Installation, err))
		}
	}
	errs = append(errs, s.compareOthers(ctx))
	if len(s.paced) > 0 {
		errs = append(errs, h.store.Pace(ctx, repo.Installation, judge.CallsPerPull, s.paced))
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

// compareOthers finds the branches, merge groups and deploys whose verdicts are missing, or from under another floor or default branch.
func (s *survey) compareOthers(ctx context.Context) (err error) {
	for _, subject := range slices.Sorted(maps.Keys(s.bases)) {
		outdated := func(b store.Basis) bool {
			return b != s.judge.BasisOf(gate.Crossing{Repo: s.repo.Repo, Subject: subject, Head: b.Head}) && !s.awaitsVerdict(subject, b.Head)
		}
		if subject.Kind() != gate.PullKind && slices.ContainsFunc(s.bases[subject], outdated) {
			err = errors.Join(err, s.queue(ctx, subject, "", false))
		}
	}
	return err
}
