package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
)

// Enterprise Server has its API under a path, and github.com and ghe.com have theirs on a subdomain.
const (
	apiPath      = "/api/v3/"
	apiSubdomain = "api."
)

// ParseBase reads the base of the REST API, and gives it a trailing slash.
func ParseBase(baseURL string) (*url.URL, error) { return wire.ParseBase(baseURL) }

// WebBase returns where people reach the GitHub whose API is at a base from ParseBase. It has a trailing slash.
func WebBase(api *url.URL) *url.URL {
	web := &url.URL{Scheme: api.Scheme, Host: strings.ToLower(api.Host), Path: "/"}
	if !strings.HasSuffix(api.Path, apiPath) {
		web.Host = strings.TrimPrefix(web.Host, apiSubdomain)
	}
	return web
}

// UsualBase returns where the GitHub on the host of an address has its API, unless a proxy has moved it.
func UsualBase(address *url.URL) *url.URL {
	name := strings.ToLower(address.Hostname())
	name = strings.TrimPrefix(strings.TrimPrefix(name, apiSubdomain), "www.")
	if name == "github.com" || strings.HasSuffix(name, ".ghe.com") {
		return &url.URL{Scheme: "https", Host: apiSubdomain + name, Path: "/"}
	}
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: apiPath}
}

// Probe finds out, with no credential, whether GitHub's API answers at a base. It asks for what only an App may see:
// the API refuses that in JSON, even on a server in private mode, where a web host has a page or a redirect.
func Probe(ctx context.Context, base *url.URL) error {
	_, _, err := anonymous(base).Apps.Get(ctx, "")
	refusal, refused := errors.AsType[*gh.ErrorResponse](err)
	switch {
	case isLimited(err), refused && refusal.Message != "" && !hasStatus(err, http.StatusNotFound):
		return nil
	case err == nil, errors.As(err, new(*json.SyntaxError)):
		return errors.New("the reply is a page")
	}
	return err
}

func anonymous(base *url.URL) *gh.Client {
	a := &App{host: wire.NewHost(base)}
	return a.newClient(a.host.NewMeter())
}
