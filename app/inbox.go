package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/inbox"
	"github.com/holdgate/holdgate/app/internal/setup"
)

// inboxURL returns "" if the pages are off, or if their address is yet to be asked for by set-up.
func (c Config) inboxURL(publicURL string) (string, error) {
	address := cmp.Or(strings.TrimSuffix(strings.TrimRight(c.InboxURL, "/"), "/inbox"), publicURL)
	if !c.Inbox || address == "" {
		return "", nil
	}
	if err := inbox.CheckURL(address); err != nil {
		return "", fmt.Errorf("the inbox cannot be at this address: %w; set HOLDGATE_INBOX to where people reach the server", err)
	}
	return address, nil
}

// routeInbox adds the pages to mux if they are on, and returns their address or "".
func (s *server) routeInbox(ctx context.Context, mux *http.ServeMux, api *github.App, credentials setup.Credentials) (string, error) {
	address, err := s.config.inboxURL(credentials.PublicURL)
	secret := cmp.Or(s.config.ClientSecret, credentials.ClientSecret)
	switch {
	case err != nil || !s.config.Inbox:
		return "", err
	case address == "":
		return "", errors.New("the inbox has no address; set HOLDGATE_INBOX to where people reach the server, such as https://holdgate.example.com")
	case secret == "":
		return "", fmt.Errorf("the inbox needs HOLDGATE_CLIENT_SECRET; in the App's settings, generate a client secret and add the callback URL %s/inbox/callback", address)
	}
	pages, err := inbox.New(inbox.Options{
		URL: address, ClientID: cmp.Or(s.config.ClientID, credentials.ClientID), ClientSecret: secret, GitHub: api, Store: s.db, Log: s.log,
	})
	if err != nil {
		return "", fmt.Errorf("the inbox cannot be at %s: %w", address, err)
	}
	pages.Route(mux)
	s.log.InfoContext(ctx, "the inbox is on", "inbox", address+"/inbox")
	return address, nil
}
