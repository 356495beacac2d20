package setup

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"
)

// answers are what the form asks for.
type answers struct{ Organization, Name, PublicURL string }

// check returns the public URL, or says which answer GitHub would refuse.
func (a answers) check() (*url.URL, error) {
	const (
		maxName      = 34
		loginLetters = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	)
	if strings.Trim(strings.ToLower(a.Organization), loginLetters) != "" {
		return nil, fmt.Errorf("%q is not an organisation's login; write it as in its address on GitHub, such as acme", a.Organization)
	}
	if a.Name == "" || utf8.RuneCountInString(a.Name) > maxName {
		return nil, fmt.Errorf("the App needs a name of at most %d characters", maxName)
	}
	return parsePublicURL(a.PublicURL)
}

// serverURL also takes the webhook's own address, and returns the server's without a trailing slash.
func serverURL(text string) string {
	return strings.TrimSuffix(strings.TrimRight(text, "/"), "/webhook")
}

func parsePublicURL(text string) (*url.URL, error) {
	public, err := url.Parse(serverURL(text))
	if err != nil || public.Hostname() == "" || (public.Scheme != "https" && public.Scheme != "http") || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("the public URL %q is not an address such as https://holdgate.example.com", text)
	}
	host := strings.TrimSuffix(strings.ToLower(public.Hostname()), ".")
	address, _ := netip.ParseAddr(host) // a name gives the zero address, which is neither
	if strings.HasSuffix("."+host, ".localhost") || address.IsLoopback() || address.IsUnspecified() {
		return nil, errors.New("GitHub cannot send webhooks to " + host + "; start a tunnel to this server, " +
			"with cloudflared, ngrok or Tailscale Funnel for example, and give the tunnel's https address as the public URL")
	}
	return public, nil
}

// webURL returns where people reach the GitHub whose REST API is at api. Enterprise Server has
// its API under /api/v3, and github.com and ghe.com have theirs on the subdomain api.
func webURL(api *url.URL) *url.URL {
	web := &url.URL{Scheme: api.Scheme, Host: api.Host, Path: "/"}
	if !strings.HasSuffix(api.Path, "/api/v3/") {
		web.Host = strings.TrimPrefix(api.Host, "api.")
	}
	return web
}
