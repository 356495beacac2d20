package judge

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A scope is what all the parts of a pass share: the job, and where it is done.
type scope struct {
	store *store.Store
	log   *slog.Logger
	repo  *github.Repo
	job   store.Job
	// head is the commit that is judged, or "" for a job that judges none.
	head string
}

// lock takes the lock of a commit or a subject, among all replicas.
func (s *scope) lock(ctx context.Context, name string) (context.Context, func(), error) {
	return s.store.Lock(ctx, fmt.Sprintf("%d/%s", s.repo.ID, name))
}

func (s *scope) isProtected(branch string, rules *policy.Policy) bool {
	return gate.IsProtected(branch, s.repo.DefaultBranch, rules)
}

func (s *scope) crossingOf(pull github.Pull) gate.Crossing {
	return gate.Crossing{
		Repo:    s.repo.Repo,
		Subject: gate.PullSubject(pull.Number),
		Open:    pull.State != "closed",
		Head:    pull.Head.SHA,
		Author:  pull.User.Person(),
		Source:  gate.NewSource(pull.Head.Repo.ID, pull.Head.Ref),
		Base:    pull.Base.Ref,
		Target:  pull.Target(),
	}
}

func (s *scope) sourceOf(run github.Run) gate.Source {
	if s.isFromFork(run) {
		return gate.NewSource(run.HeadRepo.ID, run.HeadBranch)
	}
	return gate.NewSource(s.repo.ID, run.HeadBranch)
}

func (s *scope) isFromFork(run github.Run) bool {
	return run.HeadRepo.ID != 0 && run.HeadRepo.ID != s.repo.ID
}
