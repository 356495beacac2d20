package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// authorsOf returns who has had a hand in a pull request or a branch: whoever opened it or pushed to it.
// Where that decides what holds, it reads the activity log too, or the change would pass until a push's event arrived.
func (s *scope) authorsOf(ctx context.Context, r rules, c gate.Crossing) ([]gate.Person, error) {
	authors, err := s.store.Pushers(ctx, s.repo.ID, c.Source, gate.Source(c.Subject))
	if c.Subject.Kind() == gate.PullKind {
		authors = slices.Insert(authors, 0, c.Author)
	}
	branch, own := c.OwnBranch()
	if err != nil || !own || !r.dependsOnAuthors() {
		return authors, err
	}
	logged, err := s.repo.Pushers(ctx, branch)
	return append(authors, logged...), err
}

// authorsOfMerge looks for the pushers of a merged pull request only where they decide what holds.
func (s *scope) authorsOfMerge(ctx context.Context, r rules, merge store.Merge) ([]gate.Person, error) {
	if !r.dependsOnAuthors() {
		return []gate.Person{merge.Author}, nil
	}
	pull, err := s.repo.Pull(ctx, merge.Subject.PullNumber())
	if errors.Is(err, github.ErrNotFound) {
		return []gate.Person{merge.Author}, nil
	} else if err != nil {
		return nil, err
	}
	return s.authorsOf(ctx, r, s.crossingOf(pull))
}
