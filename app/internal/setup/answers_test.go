package setup

import (
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/github"
)

func TestWebURL(t *testing.T) {
	t.Parallel()
	for api, want := range map[string]string{
		"https://api.github.com/":                 "https://github.com/",
		"https://api.acme.ghe.com":                "https://acme.ghe.com/",
		"https://git.example.invalid:8443/api/v3": "https://git.example.invalid:8443/",
		"https://api.example.invalid/api/v3/":     "https://api.example.invalid/",
	} {
		base, err := github.ParseBase(api)
		if err != nil {
			t.Fatal(err)
		}
		if got := webURL(base).String(); got != want {
			t.Errorf("%s: got %s, want %s", api, got, want)
		}
	}
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	const public = "https://example.invalid"
	for given, want := range map[answers]string{
		{"", "gate", public + "/"}:               public,
		{"Acme-1", "gate", public + "/webhook/"}: public,
		{"", "gate", public + "/gate"}:           public + "/gate",
		{"acme/widgets", "gate", public}:         "login",
		{"..", "gate", public}:                   "login",
		{"", "", public}:                         "34 characters",
		{"", strings.Repeat("n", 35), public}:    "34 characters",
		{"", "gate", "example.invalid"}:          "not an address",
		{"", "gate", public + "?a=b"}:            "not an address",
		{"", "gate", "http://LocalHost.:8080"}:   "start a tunnel",
		{"", "gate", "http://gate.localhost"}:    "start a tunnel",
		{"", "gate", "http://127.0.0.2/webhook"}: "start a tunnel",
		{"", "gate", "https://[::1]:8080"}:       "start a tunnel",
		{"", "gate", "http://0.0.0.0:8080"}:      "start a tunnel",
	} {
		if got, err := given.check(); err == nil && got.String() != want || err != nil && (strings.HasPrefix(want, public) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: got %v, %v; want %s", given, got, err, want)
		}
	}
}
