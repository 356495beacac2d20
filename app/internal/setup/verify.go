package setup

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
)

// Verify asks GitHub about the App, and logs one line: what is wrong with its credentials or its
// settings, or that nothing is. It stops nothing, since GitHub may only be down.
func Verify(ctx context.Context, api *github.App, log *slog.Logger) {
	app, err := api.Registration(ctx)
	switch missing := manifest.Missing(app.Permissions, app.Events); {
	case ctx.Err() != nil:
	case github.IsUnauthorized(err):
		log.ErrorContext(ctx, "GitHub refuses the private key: it is another App's, it was deleted, or this machine's clock is wrong; "+
			"check HOLDGATE_PRIVATE_KEY_FILE and HOLDGATE_APP_ID", "github", github.Reason(err))
	case errors.Is(err, github.ErrNotFound):
		log.ErrorContext(ctx, "GitHub knows no App of this id; check HOLDGATE_APP_ID and HOLDGATE_GITHUB_URL", "github", github.Reason(err))
	case err != nil:
		log.WarnContext(ctx, "the credentials are unchecked; check HOLDGATE_GITHUB_URL and the network", "error", err)
	case missing != nil:
		log.WarnContext(ctx, "the App lacks permissions or events; add them under Permissions & events in its settings, "+
			"then accept the change on each installation", "missing", strings.Join(missing, ", "))
	default:
		log.InfoContext(ctx, "signed in to GitHub", "app", app.Slug, "install", app.URL+"/installations/new")
	}
}
