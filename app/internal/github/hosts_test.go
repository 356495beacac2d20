package github

import (
	"fmt"
	"net/http"
	"testing"
)

func TestHosts(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]struct{ web, usual string }{
		"https://api.github.com":                  {"https://github.com/", "https://api.github.com/"},
		"https://API.GitHub.com/":                 {"https://github.com/", "https://api.github.com/"},
		"https://github.com/api/v3":               {"https://github.com/", "https://api.github.com/"},
		"https://api.acme.ghe.com":                {"https://acme.ghe.com/", "https://api.acme.ghe.com/"},
		"https://acme.ghe.com":                    {"https://acme.ghe.com/", "https://api.acme.ghe.com/"},
		"https://git.example.invalid:8443/api/v3": {"https://git.example.invalid:8443/", "https://git.example.invalid:8443/api/v3/"},
		"https://git.example.invalid/api":         {"https://git.example.invalid/", "https://git.example.invalid/api/v3/"},
		"https://api.example.invalid/api/v3/":     {"https://api.example.invalid/", "https://api.example.invalid/api/v3/"},
	} {
		base := must(ParseBase(given))
		if web, usual := WebBase(base).String(), UsualBase(base).String(); web != want.web || usual != want.usual {
			t.Errorf("%s: got %s and %s, want %v", given, web, usual, want)
		}
	}
}

func TestProbe(t *testing.T) {
	t.Parallel()
	const page = "<!doctype html><title>Sign in</title>"
	for _, test := range []struct {
		status int
		body   string
		isAPI  bool
	}{
		{401, `{"message": "A JSON web token could not be decoded"}`, true},
		{401, `{"message": "Must authenticate to access this API."}`, true},
		{403, `{"message": "API rate limit exceeded"}`, true},
		{404, `{"message": "Not Found"}`, false},
		{401, page, false}, {406, "", false}, {200, page, false}, {200, "", false},
	} {
		base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		})
		if err := Probe(t.Context(), must(ParseBase(base))); (err == nil) != test.isAPI {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
