package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	requestTimeout = time.Minute // to the last byte of the reply
	largestReply   = 32 << 20
	largestRefusal = 64 << 10
	redacted       = "REDACTED"
)

var errOtherHost = errors.New("redirected away from the configured GitHub host")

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

// A wire is the one way out of this package. It reaches a single origin, and bounds what comes back.
type wire struct {
	base      *url.URL
	transport http.RoundTripper
	onReply   func(status int)
}

func newWire(base *url.URL) *wire {
	return &wire{base: base, onReply: func(int) {}, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute,
		MaxResponseHeaderBytes: largestRefusal,
	}}
}

// SetTransport replaces the network. Call it before the first request.
func (a *App) SetTransport(transport http.RoundTripper) { a.wire.transport = transport }

// OnReply has the status of every reply reported, or 0 for a request that got none. Call it before the first request.
func (a *App) OnReply(report func(status int)) { a.wire.onReply = report }

type replyLimitKey struct{}

// withReplyLimit replaces largestReply for a read. Going past either gives an *http.MaxBytesError.
func withReplyLimit(ctx context.Context, limit int64) context.Context {
	return context.WithValue(ctx, replyLimitKey{}, limit)
}

// exchange sends a request. If the reply is a refusal, its body is read at once and returned as well.
func (w *wire) exchange(request *http.Request) (response *http.Response, refusal []byte, err error) {
	if origin(request.URL) != origin(w.base) {
		return nil, nil, unsent(request, errOtherHost)
	}
	if response, err = w.transport.RoundTrip(request); err != nil {
		w.onReply(0)
		return nil, nil, err
	}
	w.onReply(response.StatusCode)
	response.Request = request
	if response.StatusCode < http.StatusMultipleChoices {
		limit, given := request.Context().Value(replyLimitKey{}).(int64)
		if !given || request.Method != http.MethodGet { // a token request borrows the context of a read
			limit = largestReply
		}
		response.Body = http.MaxBytesReader(nil, response.Body, limit)
		return response, nil, nil
	}
	defer response.Body.Close()
	if refusal, err = io.ReadAll(io.LimitReader(response.Body, largestRefusal)); err != nil {
		return nil, nil, err // the status alone cannot tell a limit from a missing permission
	}
	// Both end up in errors, and a proxy may quote the request.
	if _, secret, _ := strings.Cut(request.Header.Get("Authorization"), " "); len(secret) > len(redacted) {
		refusal = bytes.ReplaceAll(refusal, []byte(secret), []byte(redacted))
		if location := response.Header.Get("Location"); location != "" {
			response.Header.Set("Location", strings.ReplaceAll(location, secret, redacted))
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(refusal))
	return response, refusal, nil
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

// checkRedirect follows a repository that has moved, but refuses to turn a write into a read,
// whose answer would look like success.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case next.Method != via[0].Method:
		return fmt.Errorf("redirected from %s to %s", via[0].Method, next.Method)
	case len(via) > 5:
		return errors.New("too many redirects")
	}
	return nil
}

// timed ends a request after requestTimeout. http.Client's own time-out would keep a goroutine
// that long for each 304 and 404, since go-github does not close their bodies.
func timed(next http.RoundTripper) http.RoundTripper {
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
		response, err := next.RoundTrip(request.WithContext(ctx))
		if err != nil || response.StatusCode >= http.StatusMultipleChoices { // the wire has read it all
			cancel()
		} else {
			response.Body = timedBody{response.Body, cancel}
		}
		return response, err
	})
}

type timedBody struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b timedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// authorized returns a copy of a request with an Authorization header.
func authorized(request *http.Request, authorization string) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", authorization)
	return request
}
