package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/detectors"
)

// defaultDatabase is in the current folder.
const defaultDatabase = "holdgate.db"

// An optional flag is empty only if it was left out.
type optional string

// Decode keeps a script's empty variable from selecting a default, and so another change.
func (o *optional) Decode(ctx *kong.DecodeContext) error {
	var value string
	if err := ctx.Scan.PopValueInto("string", &value); err != nil {
		return err
	}
	if value == "" {
		return errors.New("the value is empty")
	}
	*o = optional(value)
	return nil
}

func (o optional) or(fallback string) string { return cmp.Or(string(o), fallback) }

// operatorFlags name the files that an operator gives the server. They are text, so that an empty variable counts as not set.
type operatorFlags struct {
	Defaults string `env:"HOLDGATE_DEFAULTS" placeholder:"FILE" help:"The operator's policy that every repository starts from, and may loosen."`
	Floor    string `env:"HOLDGATE_FLOOR" placeholder:"FILE" help:"The operator's policy that every repository must satisfy beside its own."`
}

// policies also takes a file to use in place of each repository's own, or "".
func (f operatorFlags) policies(own optional) (source.Policies, error) {
	return source.PolicyFiles{Policy: string(own), Defaults: f.Defaults, Floor: f.Floor}.Read()
}

type powerFlag struct {
	Power detectors.Power `enum:"contained,privileged,workstation" default:"contained" placeholder:"POWER" help:"Leave out what runs with less: privileged, or workstation for none of what only CI runs."`
}

type databaseFlag struct {
	Database string `env:"HOLDGATE_DATABASE" placeholder:"FILE|URL" help:"The server's database. Default: holdgate.db"`
}

func (f databaseFlag) location() string { return cmp.Or(f.Database, defaultDatabase) }

// listingFlags are shared by the commands that list from the server's database.
type listingFlags struct {
	Database databaseFlag  `embed:""`
	Format   output.Format `enum:"table,jsonl" default:"table" help:"One of ${enum}."`
	Repo     optional      `placeholder:"OWNER[/REPO]" help:"Only this repository, or this account's."`
}

// appFlags say which App on which GitHub. They are text, so that an empty variable counts as not set.
type appFlags struct {
	AppID     string `name:"app-id" env:"HOLDGATE_APP_ID" placeholder:"ID" help:"The GitHub App's id."`
	GitHubURL string `name:"github-url" env:"HOLDGATE_GITHUB_URL" placeholder:"URL" help:"Base of the REST API, used as given. Default: https://api.github.com/"`
}

// appID returns 0 if none is given.
func (f appFlags) appID() (int64, error) {
	id, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(f.AppID), "0"), 10, 64)
	if err != nil || id < 0 {
		return 0, fmt.Errorf("HOLDGATE_APP_ID is %q; it must be the number shown as App ID on the App's settings page, not the client id", f.AppID)
	}
	return id, nil
}

func (f appFlags) githubURL() string { return cmp.Or(f.GitHubURL, "https://api.github.com/") }

// client speaks to GitHub with the user's token.
func (f appFlags) client() (*app.Client, error) {
	token := cmp.Or(strings.TrimSpace(os.Getenv("GH_TOKEN")), strings.TrimSpace(os.Getenv("GITHUB_TOKEN")))
	if token == "" {
		return nil, errors.New("set GH_TOKEN or GITHUB_TOKEN to a GitHub token, such as the one that `gh auth token` prints")
	}
	return app.NewClient(f.githubURL(), token)
}

// ask runs a command that uses the user's token, and turns its "no" into exitHold.
func (f appFlags) ask(operator operatorFlags, command func(client *app.Client, appID int64) (bool, error)) error {
	appID, err := f.appID()
	if err != nil {
		return err
	}
	client, err := f.client()
	if err != nil {
		return err
	}
	policies, err := operator.policies("")
	if err != nil {
		return err
	}
	yes, err := command(client.Under(policies.Defaults, policies.Floor), appID)
	if err == nil && !yes {
		return errHold
	}
	return err
}
