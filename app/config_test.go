package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/setup"
)

func TestStoredCredentials(t *testing.T) {
	t.Parallel()
	const (
		here, elsewhere = "https://git.example.invalid/api/v3/", "https://other.example.invalid/api/v3"
		// earliest is what the first release wrote.
		earliest = `{"app_id":7,"private_key":"key","webhook_secret":"secret"}` + "\n"
		current  = `{"app_id":7,"private_key":"key","webhook_secret":"secret","client_id":"client","github_url":"` + here + `"}`
	)
	type credentials = setup.Credentials
	app := func(githubURL, clientID string) credentials {
		return credentials{AppID: 7, PrivateKey: "key", WebhookSecret: "secret", GitHubURL: githubURL, ClientID: clientID}
	}
	complete := func(githubURL string) Config {
		return Config{AppID: 7, PrivateKey: []byte("key"), WebhookSecret: "secret", GitHubURL: githubURL}
	}
	const otherwise = "https://Git.example.invalid/api/v3"
	for name, test := range map[string]struct {
		file    string
		config  Config
		want    credentials
		problem string
	}{
		"earliest":              {file: earliest, want: app(defaultGitHubURL, "")},
		"earliest, with a URL":  {file: earliest, config: Config{GitHubURL: here}, want: app(here, "")},
		"current":               {file: current, want: app(here, "client")},
		"saved by an editor":    {file: "\ufeff" + current + " \r\n", want: app(here, "client")},
		"spelt otherwise":       {file: current, config: Config{GitHubURL: otherwise}, want: app(otherwise, "client")},
		"another GitHub":        {file: current, config: Config{GitHubURL: elsewhere}, problem: "was registered at " + here},
		"all given":             {file: current, config: complete(""), want: app(here, "client")},
		"all given, elsewhere":  {file: current, config: complete(elsewhere), want: app(elsewhere, "")},
		"all given, and damage": {file: "{", config: complete(here), want: app(here, "")},
	} {
		test.config.Database = filepath.Join(t.TempDir(), "db")
		check(t, os.WriteFile(test.config.credentialsFile(), []byte(test.file), 0o600))
		switch got, err := test.config.credentials(); {
		case test.problem != "" && (err == nil || !strings.Contains(err.Error(), test.problem)), test.problem == "" && err != nil:
			t.Errorf("%s: got %v", name, err)
		case err == nil && got != test.want:
			t.Errorf("%s:\n%s", name, cmp.Diff(test.want, got))
		}
	}
}
