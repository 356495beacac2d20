// Package wire carries HTTP requests to GitHub and knows nothing of what they ask. A request passes
// through a client, which bounds its time, then a [Meter], which obeys the rate limits, and then
// the [Host], which reaches the configured origin alone and bounds what comes back.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	// LargestReply is in bytes.
	LargestReply   = 32 << 20
	largestRefusal = 64 << 10
	// Redacted stands for a secret in an error.
	Redacted = "REDACTED"
)

// ErrOtherHost is the error of a request that was not sent because of its origin.
var ErrOtherHost = errors.New("redirected away from the configured GitHub host")

// ParseBase reads the base of the REST API, and gives it a trailing slash.
func ParseBase(baseURL string) (*url.URL, error) {
	if strings.Contains(baseURL, "@") {
		return nil, errors.New("the GitHub URL holds a user name or password; give the address alone, such as https://api.github.com/")
	}
	base, err := url.Parse(strings.TrimRight(baseURL, "/") + "/")
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return nil, fmt.Errorf("the GitHub URL %q is not an http or https URL, such as https://api.github.com/", baseURL)
	}
	return base, nil
}

// A Host is one GitHub. Its fields must not change after the first request.
type Host struct {
	Base      *url.URL
	Transport http.RoundTripper
	// OnReply gets the status of every reply, or 0 for a request that got none.
	OnReply func(status int)
}

// NewHost returns a Host that uses the network.
func NewHost(base *url.URL) *Host {
	return &Host{Base: base, OnReply: func(int) {}, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute,
		MaxResponseHeaderBytes: largestRefusal,
	}}
}

type replyLimitKey struct{}

// WithReplyLimit replaces LargestReply for a read. Going past either gives an *http.MaxBytesError.
func WithReplyLimit(ctx context.Context, limit int64) context.Context {
	return context.WithValue(ctx, replyLimitKey{}, limit)
}

// exchange sends a request. If the reply is a refusal, its body is read at once and returned as well.
func (h *Host) exchange(request *http.Request) (response *http.Response, refusal []byte, err error) {
	if origin(request.URL) != origin(h.Base) {
		return nil, nil, unsent(request, ErrOtherHost)
	}
	if response, err = h.Transport.RoundTrip(request); err != nil {
		h.OnReply(0)
		return nil, nil, err
	}
	h.OnReply(response.StatusCode)
	response.Request = request
	if response.StatusCode < http.StatusMultipleChoices {
		limit, given := request.Context().Value(replyLimitKey{}).(int64)
		if !given || request.Method != http.MethodGet { // a token request borrows the context of a read
			limit = LargestReply
		}
		response.Body = http.MaxBytesReader(nil, response.Body, limit)
		return response, nil, nil
	}
	defer response.Body.Close()
	if refusal, err = io.ReadAll(io.LimitReader(response.Body, largestRefusal)); err != nil {
		return nil, nil, err // the status alone cannot tell a limit from a missing permission
	}
	// Both end up in errors, and a proxy may quote the request.
	refusal = tokens().ReplaceAllLiteral([]byte(redact(string(refusal), request)), []byte(Redacted))
	if location := response.Header.Get("Location"); location != "" {
		response.Header.Set("Location", redact(location, request)) // a branch may have a token's form, and its address must be followed
	}
	response.Body = io.NopCloser(bytes.NewReader(refusal))
	return response, refusal, nil
}

// tokens matches GitHub's tokens by their form. An installation's has some 520 characters, so a quotation may well be cut short.
var tokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:gh[pousr]|github_pat)_[\w.-]{20,}`) })

// redact takes the request's credential out of a text.
func redact(text string, request *http.Request) string {
	if _, secret, _ := strings.Cut(request.Header.Get("Authorization"), " "); len(secret) > len(Redacted) {
		return strings.ReplaceAll(text, secret, Redacted)
	}
	return text
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func origin(u *url.URL) [3]string {
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme])}
}

// unsent closes a request's body, as a RoundTripper must even when it fails, and returns err.
func unsent(request *http.Request, err error) error {
	if request.Body != nil {
		_ = request.Body.Close() // it is in memory
	}
	return err
}
