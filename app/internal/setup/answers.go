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

// warnings are about what GitHub would take, though it is probably not what was meant.
func (a answers) warnings(public *url.URL) (warnings []string) {
	if strings.HasSuffix(strings.TrimRight(a.PublicURL, "/"), "/setup") {
		warnings = append(warnings, "The public URL ended in /setup, which is this page. That has been left off.")
	}
	if public.Scheme == "http" {
		warnings = append(warnings, "The public URL is plain http, so anyone on the way can read GitHub's events. "+
			"If it redirects to https, none arrives.")
	}
	return warnings
}

// ServerURL also takes the address of the webhook or of set-up, and returns the server's without a trailing slash.
func ServerURL(text string) string {
	text = strings.TrimRight(text, "/")
	if server, isPage := strings.CutSuffix(text, "/setup"); isPage {
		return server
	}
	return strings.TrimSuffix(text, "/webhook")
}

func parsePublicURL(text string) (*url.URL, error) {
	public, err := url.Parse(ServerURL(text))
	switch {
	case err == nil && public.User != nil:
		return nil, errors.New("the public URL holds a user name or password; give the address alone")
	case strings.Count(text, "//") > 1:
		return nil, fmt.Errorf("the public URL %q has // twice; write it as in https://holdgate.example.com", text)
	case err != nil, public.Hostname() == "", public.Scheme != "https" && public.Scheme != "http", strings.ContainsAny(text, "?# "):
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
