package heal

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/repos"
)

// surveyInstallation makes the store's list of an installation's repositories GitHub's, and queues a survey of each.
func (h *Healer) surveyInstallation(ctx context.Context, installation int64) error {
	ctx, unlock, err := h.store.Lock(ctx, fmt.Sprint("installation/", installation))
	if err != nil {
		return err
	}
	defer unlock()
	// Read first, so that one which is added meanwhile is not taken for lost.
	stored, err := h.store.ReposOf(ctx, installation)
	if err != nil {
		return err
	}
	listed, err := h.github.InstalledOn(ctx, installation)
	switch {
	case err == nil || errors.Is(err, github.ErrShutOut):
		err = h.tracker.TakeStock(ctx, stored, listed)
	case h.unlessUnavailable(ctx, "the list of repositories", installation, err) == nil:
		for _, known := range stored {
			listed = append(listed, known.Repo)
		}
		err = nil
	}
	if err != nil {
		return err
	}
	return repos.QueueSurveys(ctx, h.store, installation, listed)
}
