package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/holdgate/holdgate/app/internal/setup"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Config is what Serve needs. GitHubURL, Listen and Database are required.
type Config struct {
	// AppID, PrivateKey and WebhookSecret are the App's credentials. Each overrides the one that
	// first-run set-up stored. With none from either source, the server offers that set-up.
	// PrivateKey is in PEM form.
	AppID         int64
	PrivateKey    []byte
	WebhookSecret string
	// GitHubURL is the base of the REST API, and is used as given.
	GitHubURL string
	// Listen is a host and port. Port 0 picks a free one.
	Listen string
	// MetricsListen is optional: a second host and port, at which Prometheus can read /metrics.
	MetricsListen string
	// Database is the path of a SQLite file, which is created if need be, or a postgres:// URL. Set-up stores the
	// credentials at that path with ".credentials" added, or for a URL in holdgate.credentials in the working directory.
	Database string
	// PublicURL is optional: where GitHub reaches this server. First-run set-up asks for it if it is empty.
	PublicURL string
	// Floor is optional: the path of an operator's policy, which every repository must satisfy too.
	Floor string
	// Log is optional. Nil means slog.Default.
	Log *slog.Logger
}

// credentialsFile is apart from the database, so that no backup of that holds the key.
func (c Config) credentialsFile() string {
	if store.IsURL(c.Database) {
		return "holdgate.credentials"
	}
	return c.Database + ".credentials"
}

// credentials returns all of the App's credentials, or none. To have only some is a mistake.
func (c Config) credentials() (setup.Credentials, error) {
	found := setup.Credentials{AppID: c.AppID, PrivateKey: string(c.PrivateKey), WebhookSecret: c.WebhookSecret}
	if c.AppID < 0 {
		return found, errors.New("HOLDGATE_APP_ID must be the positive number on the App's settings page")
	}
	if found.Missing() == nil {
		return found, nil
	}
	stored, err := setup.Load(c.credentialsFile())
	if err != nil {
		return found, err
	}
	if c.AppID == 0 || c.AppID == stored.AppID { // another App's secrets are of no use
		found.AppID = stored.AppID
		found.PrivateKey = cmp.Or(found.PrivateKey, stored.PrivateKey)
		found.WebhookSecret = cmp.Or(found.WebhookSecret, stored.WebhookSecret)
	}
	if missing := found.Missing(); missing != nil && found != (setup.Credentials{}) {
		return found, fmt.Errorf("the App's credentials are incomplete: set %s, or set none to use first-run set-up", strings.Join(missing, " and "))
	}
	return found, nil
}

// floor returns nil if none is named.
func (c Config) floor() (*policy.Floor, error) {
	if c.Floor == "" {
		return nil, nil
	}
	text, err := os.ReadFile(c.Floor)
	if err != nil {
		return nil, fmt.Errorf("read HOLDGATE_FLOOR: %w", err)
	}
	floor, err := policy.ParseFloor(text)
	if err != nil {
		return nil, fmt.Errorf("read HOLDGATE_FLOOR, %s: %w", c.Floor, err)
	}
	return floor, nil
}
