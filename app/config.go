package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/setup"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Config is what Serve needs. Listen and Database are required.
type Config struct {
	// AppID, PrivateKey and WebhookSecret are the App's credentials. Each overrides the one that
	// first-run set-up stored. With none from either source, the server offers that set-up.
	// PrivateKey is in PEM form.
	AppID         int64
	PrivateKey    []byte
	WebhookSecret string
	// GitHubURL is the base of the REST API, and is used as given. Empty means the one that set-up stored, or else
	// that of github.com. To name another than the stored one is an error, unless all three credentials are given.
	GitHubURL string
	// Listen is a host and port. Port 0 picks a free one.
	Listen string
	// MetricsListen is optional: a second host and port, at which Prometheus can read /metrics.
	MetricsListen string
	// Database is the path of a SQLite file, which is created if need be, or a postgres:// URL. Set-up stores the
	// credentials at that path with ".credentials" added, or for a URL in holdgate.credentials in the working directory.
	Database string
	// PublicURL is optional: where GitHub reaches this server. First-run set-up asks for it if it is empty, and stores it.
	PublicURL string
	// Floor is optional: the path of an operator's policy, which every repository must satisfy too.
	Floor string
	// Defaults is optional: the path of the policy that every repository starts from, and may loosen.
	Defaults string
	// Inbox switches on the pages on which people see what waits, and use passkeys.
	Inbox bool
	// InboxURL is optional: where people reach the server, if not at the public URL.
	InboxURL string
	// ClientID and ClientSecret are the App's, by which the inbox signs people in. Each overrides the one that set-up
	// stored. With no id from either source, GitHub is asked for it.
	ClientID, ClientSecret string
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

const defaultGitHubURL = "https://api.github.com/"

// credentials returns all of the App's credentials or, with an AppID of 0, none. To have only some is a mistake.
// Their GitHubURL is always set.
func (c Config) credentials() (setup.Credentials, error) {
	given := setup.Credentials{AppID: c.AppID, PrivateKey: string(c.PrivateKey), WebhookSecret: c.WebhookSecret}
	if c.AppID < 0 {
		return given, errors.New("HOLDGATE_APP_ID must be the positive number on the App's settings page")
	}
	found, err := c.storedCredentials()
	if err != nil && given.Missing() != nil {
		return given, err
	}
	found.AppID = cmp.Or(given.AppID, found.AppID)
	found.PrivateKey = cmp.Or(given.PrivateKey, found.PrivateKey)
	found.WebhookSecret = cmp.Or(given.WebhookSecret, found.WebhookSecret)
	if missing := found.Missing(); missing != nil && found != (setup.Credentials{}) {
		return found, fmt.Errorf("the App's credentials are incomplete: set %s, or set none to use first-run set-up", strings.Join(missing, " and "))
	}
	found.GitHubURL = cmp.Or(c.GitHubURL, found.GitHubURL, defaultGitHubURL)
	found.PublicURL = cmp.Or(setup.ServerURL(c.PublicURL), found.PublicURL)
	return found, nil
}

// storedCredentials returns none with an error, or if they are another App's.
func (c Config) storedCredentials() (none setup.Credentials, err error) {
	stored, err := setup.Load(c.credentialsFile())
	if err != nil || c.AppID != 0 && c.AppID != stored.AppID {
		return none, err
	}
	if c.GitHubURL == "" || stored.GitHubURL == "" {
		return stored, nil
	}
	named, err := github.ParseBase(c.GitHubURL)
	if err != nil {
		return none, err
	}
	// What the key signs for one GitHub, that one could show to the other.
	if !strings.EqualFold(strings.TrimRight(named.String(), "/"), strings.TrimRight(stored.GitHubURL, "/")) {
		return none, fmt.Errorf("HOLDGATE_GITHUB_URL is %s, but the App in %s was registered at %s; unset the variable or, "+
			"if that GitHub has moved, change github_url in the file", named, c.credentialsFile(), stored.GitHubURL)
	}
	return stored, nil
}

// operator reads the defaults and the floor.
func (c Config) operator() (o gate.Operator, err error) {
	if o.Defaults, err = readSetting("HOLDGATE_DEFAULTS", c.Defaults, policy.ParseDefaults); err == nil {
		o.Floor, err = readSetting("HOLDGATE_FLOOR", c.Floor, policy.ParseFloor)
	}
	return o, err
}

// readSetting returns nil if the variable names no file.
func readSetting[T any](variable, file string, parse func([]byte) (*T, error)) (*T, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", variable, err)
	}
	parsed, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("read %s, %s: %w", variable, file, err)
	}
	return parsed, nil
}
