package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/reconcile"
	"github.com/holdgate/holdgate/app/internal/setup"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/webhook"
)

// Serve answers webhooks and keeps check runs up to date until ctx ends, and then returns nil.
// Work that is cut short resumes at the next start. Without credentials it first logs a link to
// the pages that register an App.
func Serve(ctx context.Context, config Config) error {
	log := cmp.Or(config.Log, slog.Default())
	credentials, err := config.credentials()
	if err != nil {
		return err
	}
	floor, err := config.floor()
	if err != nil {
		return err
	}
	// Listen first: a second server that is started by mistake must not touch the first one's jobs.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%w; set HOLDGATE_LISTEN to a free host:port", err)
	}
	defer listener.Close()
	db, err := store.Open(ctx, config.Database, log, time.Now)
	if err != nil {
		return fmt.Errorf("%w; check HOLDGATE_DATABASE", err)
	}
	defer db.Close()

	group, ctx := errgroup.WithContext(ctx)
	s := &server{config: config, floor: floor, db: db, log: log, group: group}
	if credentials == (setup.Credentials{}) {
		err = s.offerSetup(ctx, listener.Addr())
	} else {
		err = s.start(ctx, credentials)
	}
	if err != nil {
		return err
	}
	log.InfoContext(ctx, "listening", "address", listener.Addr().String(), "database", config.Database)
	group.Go(func() error { return serveHTTP(ctx, listener, s, log) })
	if err := group.Wait(); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

// A server answers with the routes of set-up until it has credentials, and with the App's from then on.
type server struct {
	config Config
	floor  *policy.Floor
	db     *store.Store
	log    *slog.Logger
	group  *errgroup.Group
	routes atomic.Pointer[http.ServeMux]
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.Load().ServeHTTP(w, r) }

func newRoutes(ready, deliveries http.Handler) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /readyz", ready)
	mux.Handle("POST /webhook", deliveries)
	return mux
}

func (s *server) offerSetup(ctx context.Context, address net.Addr) error {
	wizard, err := setup.New(setup.Options{
		GitHubURL: s.config.GitHubURL, PublicURL: s.config.PublicURL, File: s.config.credentialsFile(),
		Start: func(credentials setup.Credentials) error { return s.start(ctx, credentials) },
	})
	if err != nil {
		return err
	}
	mux := newRoutes(http.HandlerFunc(notSetUp), http.HandlerFunc(notSetUp))
	wizard.Route(mux)
	s.routes.Store(mux)

	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() { // which no browser opens
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: tcp.Port}
	}
	links := []slog.Attr{slog.String("link", wizard.Link("http://"+address.String()))}
	if s.config.PublicURL != "" {
		links = append(links, slog.String("or", wizard.Link(s.config.PublicURL)))
	}
	s.log.LogAttrs(ctx, slog.LevelWarn, "not set up: open this one-time link to register the GitHub App", links...)
	return nil
}

// start begins the App's work, which lasts until ctx ends.
func (s *server) start(ctx context.Context, credentials setup.Credentials) error {
	api, err := github.NewApp(s.config.GitHubURL, credentials.AppID, []byte(credentials.PrivateKey))
	if err != nil {
		return err
	}
	reconciler := reconcile.New(credentials.AppID, api, s.db, s.log, metrics.New())
	reconciler.SetFloor(s.floor)
	s.routes.Store(newRoutes(readiness(s.db, s.log), webhook.Handler{Secret: credentials.WebhookSecret, Accept: reconciler.Accept, Log: s.log}))
	s.group.Go(func() error { return work(ctx, s.db, reconciler) })
	s.group.Go(func() error {
		setup.Verify(ctx, api, s.log.With("app_id", credentials.AppID))
		return nil
	})
	return nil
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	const stopTimeout = 5 * time.Second
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second, // GitHub gives up on a delivery by then
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close() // what is left was never acknowledged
	}
	return nil
}

func notSetUp(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "holdgate has no GitHub App credentials; its log has the link that sets it up", http.StatusServiceUnavailable)
}

func readiness(db *store.Store, log *slog.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := db.Ping(r.Context()); err != nil {
			log.ErrorContext(r.Context(), "not ready", "error", err)
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
