package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/edge"
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/intake"
	"github.com/holdgate/holdgate/app/internal/logs"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/reconcile"
	"github.com/holdgate/holdgate/app/internal/setup"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
)

// Serve answers webhooks and keeps check runs up to date until ctx ends, and then returns nil.
// Work that is cut short resumes at the next start, or on another replica. Without credentials
// it first logs a link to the pages that register an App.
func Serve(ctx context.Context, config Config) error {
	s := &server{config: config, log: logs.WithContext(cmp.Or(config.Log, slog.Default())), metrics: metrics.New()}
	credentials, err := config.credentials()
	if err != nil {
		return err
	}
	if s.operator, err = config.operator(); err != nil {
		return err
	}
	// Listen first: a second server that is started by mistake must not touch the first one's jobs.
	listener, err := listen(ctx, "HOLDGATE_LISTEN", config.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	var scrapes net.Listener
	if config.MetricsListen != "" {
		if scrapes, err = listen(ctx, "HOLDGATE_METRICS_LISTEN", config.MetricsListen); err != nil {
			return err
		}
		defer scrapes.Close()
	}
	if s.db, err = store.Open(ctx, config.Database, s.log, time.Now); err != nil {
		return fmt.Errorf("%w; check HOLDGATE_DATABASE", err)
	}
	defer s.db.Close()

	s.group, ctx = errgroup.WithContext(ctx)
	if credentials.AppID == 0 {
		err = s.offerSetup(ctx, credentials.GitHubURL, listener.Addr())
	} else {
		err = s.start(ctx, credentials)
	}
	if err != nil {
		return err
	}
	s.log.InfoContext(ctx, "listening", "address", listener.Addr().String(), "database", store.Describe(config.Database))
	s.group.Go(func() error { return edge.Serve(ctx, listener, s, s.log) })
	if scrapes != nil {
		s.metrics.WatchStore(s.db)
		s.log.InfoContext(ctx, "serving metrics", "metrics", scrapes.Addr().String())
		s.group.Go(func() error { return edge.Serve(ctx, scrapes, s.metrics.Handler(), s.log) })
	}
	if err := s.group.Wait(); err != nil {
		return err
	}
	s.log.Info("stopped")
	return nil
}

func listen(ctx context.Context, variable, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; set %s to a free host:port", err, variable)
	}
	return listener, nil
}

// A server answers with the routes of set-up until it has credentials, and with the App's from then on.
type server struct {
	config   Config
	operator gate.Operator
	db       *store.Store
	log      *slog.Logger
	metrics  *metrics.Metrics
	group    *errgroup.Group
	routes   atomic.Pointer[http.ServeMux]
	// wizard is nil unless the server started without credentials.
	wizard *setup.Wizard
}

// start begins the App's work, which lasts until ctx ends.
func (s *server) start(ctx context.Context, credentials setup.Credentials) error {
	api, err := github.NewApp(credentials.GitHubURL, credentials.AppID, []byte(credentials.PrivateKey))
	if err != nil {
		return err
	}
	if secret := credentials.WebhookSecret; secret != strings.TrimSpace(secret) {
		s.log.WarnContext(ctx, "the webhook secret has white space round it: unless the App's has the same, every delivery is refused")
	}
	deliveries := edge.Admit(webhook.Handler{Secret: credentials.WebhookSecret, Accept: intake.New(credentials.AppID, s.db).Accept, Log: s.log})
	routes := newRoutes(s.ready, s.metrics.CountDeliveries(deliveries).ServeHTTP)
	pagesURL, err := s.routeInbox(ctx, routes, api, credentials)
	if err != nil {
		return err
	}
	s.metrics.WatchGitHub(api)
	reconciler := reconcile.New(reconcile.Config{
		AppID: credentials.AppID, GitHub: api, Store: s.db, Log: s.log, Metrics: s.metrics,
		Defaults: s.operator.Defaults, Floor: s.operator.Floor, PagesURL: pagesURL,
	})
	s.route(routes)
	s.group.Go(func() error { return s.work(ctx, reconciler) })
	s.group.Go(func() error {
		reconciler.Healer.Tend(ctx)
		return nil
	})
	s.group.Go(func() error {
		setup.Verify(ctx, api, s.log.With("app_id", credentials.AppID))
		return nil
	})
	return nil
}
