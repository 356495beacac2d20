package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
)

// serveCommand's settings are all text, so that a variable that is set but empty, as a compose
// file leaves it, counts as not set.
type serveCommand struct {
	App            appFlags      `embed:""`
	PrivateKeyFile string        `env:"HOLDGATE_PRIVATE_KEY_FILE" placeholder:"FILE" help:"The App's private key, as a .pem file."`
	PrivateKey     string        `env:"HOLDGATE_PRIVATE_KEY" placeholder:"PEM" help:"The private key itself, in place of a file."`
	WebhookSecret  string        `env:"HOLDGATE_WEBHOOK_SECRET" placeholder:"SECRET" help:"The App's webhook secret. Prefer the variable: other users can see flags."`
	Listen         string        `env:"HOLDGATE_LISTEN" placeholder:"HOST:PORT" help:"Where to listen. Default: 127.0.0.1:8080"`
	Database       string        `env:"HOLDGATE_DATABASE" placeholder:"FILE|URL" help:"A SQLite file, created if need be, or a postgres:// URL. Default: holdgate.db"`
	PublicURL      string        `name:"public-url" env:"HOLDGATE_PUBLIC_URL" placeholder:"URL" help:"Where GitHub reaches this server, for first-run set-up, which otherwise asks."`
	Operator       operatorFlags `embed:""`
	Inbox          string        `env:"HOLDGATE_INBOX" placeholder:"on|URL" help:"Serve the inbox: on for the public URL, or the address at which people reach this server. Default: off"`
	ClientSecret   string        `env:"HOLDGATE_CLIENT_SECRET" placeholder:"SECRET" help:"The App's client secret, for the inbox, unless set-up stored it. Prefer the variable."`
	ClientID       string        `name:"client-id" env:"HOLDGATE_CLIENT_ID" placeholder:"ID" help:"The App's client id. Default: what set-up stored, or what GitHub says."`
	MetricsListen  string        `env:"HOLDGATE_METRICS_LISTEN" placeholder:"HOST:PORT" help:"Where to serve /metrics for Prometheus. Default: nowhere."`
	LogFormat      string        `env:"HOLDGATE_LOG_FORMAT" placeholder:"text|json" help:"The form of the log, on standard error. Default: text"`
}

func (*serveCommand) Help() string {
	return `With no credentials, it prints a one-time link to a page that registers the App. The credentials are then kept beside the database, with the GitHub URL, and used on later starts.

Examples:

	holdgate serve
	holdgate serve --public-url https://holdgate.example.com --inbox on --floor floor.yml
	holdgate serve --database postgres://holdgate@db.example.com/holdgate --metrics-listen 127.0.0.1:9090
	holdgate serve --github-url https://github.example.com/api/v3`
}

func (c *serveCommand) Run(ctx context.Context) error {
	appID, err := c.App.appID()
	if err != nil {
		return err
	}
	key, err := c.privateKey()
	if err != nil {
		return err
	}
	log, err := c.log()
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // the server mostly waits for GitHub, so it has more time than memory to spare
	}
	inbox, inboxURL := c.inbox()
	return app.Serve(ctx, app.Config{
		AppID:         appID,
		PrivateKey:    key,
		WebhookSecret: c.WebhookSecret,
		GitHubURL:     c.App.GitHubURL,
		Listen:        cmp.Or(c.Listen, "127.0.0.1:8080"),
		MetricsListen: strings.TrimSpace(c.MetricsListen),
		Database:      cmp.Or(c.Database, defaultDatabase),
		PublicURL:     strings.TrimSpace(c.PublicURL),
		Floor:         c.Operator.Floor,
		Defaults:      c.Operator.Defaults,
		Inbox:         inbox,
		InboxURL:      inboxURL,
		ClientID:      strings.TrimSpace(c.ClientID),
		ClientSecret:  strings.TrimSpace(c.ClientSecret),
		Log:           log,
	})
}

// inbox takes what is neither a yes nor a no for an address.
func (c *serveCommand) inbox() (isOn bool, address string) {
	switch address = strings.TrimSpace(c.Inbox); strings.ToLower(address) {
	case "", "off", "false", "no", "0":
		return false, ""
	case "on", "true", "yes", "1":
		return true, ""
	}
	return true, address
}

func (c *serveCommand) log() (*slog.Logger, error) {
	switch strings.ToLower(strings.TrimSpace(c.LogFormat)) {
	case "", "text":
		return slog.New(slog.NewTextHandler(output.Stderr, nil)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(output.Stderr, nil)), nil
	}
	return nil, fmt.Errorf("HOLDGATE_LOG_FORMAT is %q; it must be text or json", c.LogFormat)
}

func (c *serveCommand) privateKey() ([]byte, error) {
	switch {
	case c.PrivateKeyFile == "":
		// Where a variable must fit on one line, the key's line ends are written as \n.
		return []byte(strings.ReplaceAll(c.PrivateKey, `\n`, "\n")), nil
	case c.PrivateKey != "":
		return nil, errors.New("set HOLDGATE_PRIVATE_KEY_FILE or HOLDGATE_PRIVATE_KEY, not both")
	case strings.Contains(c.PrivateKeyFile, "-----"): // the error below would print the key
		return nil, errors.New("HOLDGATE_PRIVATE_KEY_FILE holds a key and not a path; put it in HOLDGATE_PRIVATE_KEY")
	}
	key, err := os.ReadFile(c.PrivateKeyFile)
	if err == nil && len(key) == 0 {
		err = fmt.Errorf("%s is empty", c.PrivateKeyFile)
	}
	if err != nil {
		return nil, fmt.Errorf("read the private key in HOLDGATE_PRIVATE_KEY_FILE: %w", err)
	}
	key, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), key)
	return key, err
}
