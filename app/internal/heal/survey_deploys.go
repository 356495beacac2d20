package heal

import (
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// compareDeploys finds the commits with a waiting deploy that has had no answer, and those whose deploys wait no more.
func (s *survey) compareDeploys(ctx context.Context) error {
	stored, err := s.store.WaitingHeads(ctx, s.repo.ID)
	if err != nil {
		return err
	}
	runs, err := s.repo.RunsWithStatus(ctx, github.RunWaiting)
	if err != nil {
		return err
	}
	heads := slices.DeleteFunc(stored, func(head string) bool {
		return slices.ContainsFunc(runs, func(run github.Run) bool { return run.HeadSHA == head })
	})
	var errs []error
	for _, run := range runs {
		if run.Status != github.RunWaiting || !github.IsObjectID(run.HeadSHA) || slices.Contains(heads, run.HeadSHA) {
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
