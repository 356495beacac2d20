package app

import (
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestServeNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	broken := filepath.Join(t.TempDir(), "broken.credentials")
	check(t, os.WriteFile(broken, []byte("modee: observe\n"), 0o600))
	for want, spoil := range map[string]func(*Config){
		"HOLDGATE_WEBHOOK_SECRET":   func(c *Config) { c.WebhookSecret = "" },
		"HOLDGATE_APP_ID":           func(c *Config) { c.AppID = 0 },
		"HOLDGATE_PRIVATE_KEY_FILE": func(c *Config) { c.PrivateKey = nil },
		"not an RSA key":            func(c *Config) { c.PrivateKey = []byte("junk") },
		"not an http or https URL":  func(c *Config) { c.GitHubURL = "example.invalid" },
		"HOLDGATE_FLOOR":            func(c *Config) { c.Floor = broken + ".absent" },
		"modee":                     func(c *Config) { c.Floor = broken },
		"are damaged":               func(c *Config) { c.AppID, c.Database = 0, strings.TrimSuffix(broken, ".credentials") },
		"HOLDGATE_LISTEN":           func(c *Config) { c.Listen = taken.Addr().String() },
		"HOLDGATE_METRICS_LISTEN":   func(c *Config) { c.MetricsListen = taken.Addr().String() },
		"HOLDGATE_DATABASE":         func(c *Config) { c.Database = filepath.Join(c.Database, "no", "folder") },
	} {
		config := Config{
			AppID: 1, PrivateKey: githubtest.PrivateKey(), WebhookSecret: t.Name(), GitHubURL: "http://" + taken.Addr().String(),
			Listen: "127.0.0.1:0", Database: filepath.Join(t.TempDir(), "db"), Log: slog.New(slog.DiscardHandler),
		}
		spoil(&config)
		if err := Serve(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
