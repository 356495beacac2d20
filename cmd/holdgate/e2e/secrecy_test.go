package e2e_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

var metricsLine = regexp.MustCompile(`msg="serving metrics" metrics=\S*?(127\.0\.0\.1:\d+)\D`)

func (s *server) metrics() string {
	s.t.Helper()
	eventually(s.t, "the address of the metrics", func() bool { return metricsLine.MatchString(s.log()) })
	_, text := get(s.t, "http://"+metricsLine.FindStringSubmatch(s.log())[1]+"/metrics")
	return text
}

// withPassword returns the password of the next start's database. A server that asks for none ignores the one made up here.
func (s *server) withPassword() string {
	location, err := url.Parse(s.location)
	check(s.t, err)
	password, exists := location.User.Password()
	if !exists {
		password = rand.Text()
	}
	location.User = url.UserPassword(location.User.Username(), password)
	s.env = append(s.env, "HOLDGATE_DATABASE="+location.String())
	return password
}

func TestNoSecretIsLoggedServedOrStored(t *testing.T) {
	t.Parallel()
	forEach(t, engines, func(t *testing.T, e engine) {
		w := newStoppedWorld(t, e)
		random := strings.Repeat("aB3dE6fG9", 4)
		credential := "ghp" + "_" + random
		secrets := map[string]string{
			"the found credential":  random[:18],
			"the private key":       strings.Split(string(githubtest.PrivateKey()), "\n")[5],
			"the webhook secret":    w.secret,
			"an installation token": fmt.Sprintf("%s_%d_", "ghs", githubtest.AppID),
			"the App's JWT":         "eyJhbGciOi", // how every one begins
		}
		if e == postgres {
			secrets["the database's password"] = w.withPassword()
		}
		w.env = append(w.env, "HOLDGATE_METRICS_LISTEN=127.0.0.1:0")
		w.launch()

		p, opened := w.proposal("topic",
			task("./setup.sh --token "+credential), workflow("go vet", "./publish.sh "+credential),
			policy("# "+credential+"\nallow: [{paths: [none], reason: "+credential+"}]\n"),
			files{
				".envrc":        "export TOKEN=" + credential + "\n",
				".mcp.json":     `{"mcpServers": {"tool": {"command": "./tool", "env": {"TOKEN": "` + credential + `"}}}}`,
				"package.json":  `{"scripts": {"postinstall": ` + credential + `}}`, // which does not parse
				"src/client.go": "package src\n\nconst token = \"" + credential + "\"\n",
				"docs/setup.md": "Use `" + credential + "`.\n",
			})
		// Errors are where requests and their headers tend to be printed.
		w.failDuring(githubtest.Fault{Operation: "checks/create", Status: http.StatusBadGateway}, deliveries{opened})()
		w.drain()
		wantText(t, page(w.wantAlwaysHeld(p)), "a GitHub token")
		w.deliver(comment(p, w.colleague, "/holdgate approve "+credential), w.press(p, w.maintainer))
		released := page(w.wantSuccess(p))
		w.play(p.Merge(w.maintainer, githubtest.Squash))

		metrics := w.metrics()
		w.kill()
		for _, place := range []struct{ name, text, proof string }{
			{"the check", released, w.maintainer.Login},
			{"the log", w.log(), "delivery=" + opened.GUID},
			{"the metrics", metrics, "holdgate_"},
			{"the database", w.contents(), "ApproveForks"},
		} {
			if !strings.Contains(place.text, place.proof) {
				t.Errorf("%s lacks %q, so it was not read whole", place.name, place.proof)
			}
			for name, secret := range secrets {
				if before, _, found := strings.Cut(place.text, secret); found {
					t.Errorf("%s has %s, after %q", place.name, name, before[max(0, len(before)-40):])
				}
			}
		}
	})
}
