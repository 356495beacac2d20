package app

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/holdgate/holdgate/app/internal/setup"
)

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.Load().ServeHTTP(w, r) }

func newRoutes(ready, deliveries http.HandlerFunc) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /readyz", ready)
	mux.Handle("POST /webhook", deliveries)
	return mux
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	if err := s.db.Ping(r.Context()); err != nil {
		s.log.ErrorContext(r.Context(), "not ready", "error", err)
		http.Error(w, "the database cannot be written", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func notSetUp(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "holdgate has no GitHub App credentials; its log has the link that sets it up", http.StatusServiceUnavailable)
}

// route replaces the server's routes. Those of set-up stay, so that its last page can be reloaded.
func (s *server) route(mux *http.ServeMux) {
	if s.wizard != nil {
		s.wizard.Route(mux)
	}
	s.routes.Store(mux)
}

// offerSetup serves the pages that register an App, and logs the link to them.
func (s *server) offerSetup(ctx context.Context, githubURL string, address net.Addr) error {
	inBackground := func(work func(context.Context)) {
		s.group.Go(func() error {
			work(ctx)
			return nil
		})
	}
	inboxURL, err := s.config.inboxURL("")
	if err != nil {
		return err
	}
	wizard, err := setup.New(setup.Options{
		GitHubURL: githubURL, PublicURL: s.config.PublicURL, InboxURL: inboxURL, File: s.config.credentialsFile(), Log: s.log, Go: inBackground,
		Start: func(credentials setup.Credentials) error { return s.start(ctx, credentials) },
	})
	if err != nil {
		return err
	}
	s.wizard = wizard
	s.route(newRoutes(notSetUp, notSetUp))
	inBackground(func(ctx context.Context) {
		if err := wizard.Obstacle(ctx); err != nil && ctx.Err() == nil {
			s.log.ErrorContext(ctx, "set-up cannot begin", "error", err)
		}
	})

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
