package heal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// To seek a commit's checks costs a call, which no ETag saves, since none lasts so long.
const (
	// seekInterval is also the shortest retention that GitHub offers.
	seekInterval   = 24 * time.Hour
	seeksPerSurvey = 5
)

// findExpiredChecks has checks published again that GitHub has deleted, as it does without an event when their
// retention ends. A pull request could then not be merged, and a held push would have no button.
func (s *survey) findExpiredChecks(ctx context.Context) error {
	now := time.Now()
	heads, err := s.store.IdleHeads(ctx, s.repo.ID, now, seekInterval, seeksPerSurvey)
	if err != nil {
		return err
	}
	var refusals error
	for _, head := range heads {
		// A commit whose checks are refused waits its day too, or it would keep the others from their turn.
		if err := s.seekChecks(ctx, head); github.IsUnavailable(err) {
			refusals = errors.Join(refusals, err)
		} else if err != nil {
			return err
		}
		if err := s.store.ChecksSought(ctx, s.repo.ID, head, now); err != nil {
			return err
		}
	}
	return refusals
}

func (s *survey) seekChecks(ctx context.Context, head string) error {
	// Read first, so that a run which is created meanwhile is not taken for deleted.
	published, err := s.store.LatestRuns(ctx, s.repo.ID, head)
	if err != nil {
		return err
	}
	posted, err := s.repo.NewestChecks(ctx, head, s.appID)
	if err != nil {
		return err
	}
	for _, run := range s.inForce(published) {
		if posted[run.Name].ID < run.GitHubID {
			// The job publishes all of the commit's checks. Pace would leave it out if the subject has another.
			return s.store.Enqueue(ctx, store.Job{Repo: s.repo.Repo, Subject: run.Subject, Head: head, Republish: true, Paced: true})
		}
	}
	return nil
}

// inForce picks the runs that a job would publish again. Others are of a subject that has left, or have
// the name of a former base or policy, and are not missed.
func (s *survey) inForce(published map[string]store.Run) map[gate.Subject]store.Run {
	runs := map[gate.Subject]store.Run{}
	for _, run := range published {
		stands := slices.ContainsFunc(s.bases[run.Subject], func(b store.Basis) bool { return b.Head == run.Head })
		isOwn := run.Subject.Kind() == gate.PushKind
		if target, isOpenPull := s.targets[run.Subject]; isOpenPull {
			isOwn = run.Target == target && run.Name != gate.PushCheck
		}
		if stands && isOwn && run.GitHubID > runs[run.Subject].GitHubID {
			runs[run.Subject] = run
		}
	}
	return runs
}
