package intake

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/repos"
	"github.com/holdgate/holdgate/webhook"
)

// acceptInstallation queues a survey of the repositories that an event says are gained. For all else it
// has GitHub asked, since a late "suspend" must not outweigh the "unsuspend" that followed it.
func (in *Intake) acceptInstallation(ctx context.Context, event webhook.Event) error {
	installation := event.Installation.ID
	var gained []gate.Repo
	switch event.Action {
	case "created", "added":
		for _, repo := range slices.Concat(event.Repositories, event.RepositoriesAdded) {
			gained = append(gained, gate.Repo{ID: repo.ID, Installation: installation, Name: repo.FullName})
		}
	case "new_permissions_accepted":
		if err := in.store.OutdateVerdicts(ctx, installation); err != nil {
			return err
		}
	}
	if gained == nil { // the lists are optional
		return repos.QueueRecheck(ctx, in.store, installation)
	}
	if err := in.store.NoteRepos(ctx, gained); err != nil {
		return err
	}
	return repos.QueueSurveys(ctx, in.store, installation, gained)
}
